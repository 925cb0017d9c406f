#include "whimbrel/data/dataset.h"

#include <algorithm>
#include <limits>
#include <map>
#include <opencv2/imgcodecs.hpp>
#include <unordered_set>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"

namespace whimbrel {
namespace {

std::vector<fs::path> subfolders(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.is_directory() && !is_hidden(entry.path())) found.push_back(entry.path());
  }
  if (error) throw InputError("cannot open the data folder {}: {}", folder.string(), error.message());
  std::ranges::sort(found);
  return found;
}

// The list that a folder of this name fills, if it is a split.
std::vector<Example>* split_for(const fs::path& folder, Dataset& dataset) {
  std::string name = lower_case(folder.filename().string());
  if (name.ends_with("_set") || name.ends_with("-set") || name.ends_with(" set"))
    name.resize(name.size() - 4);
  if (name == "train" || name == "training") return &dataset.train;
  if (name == "val" || name == "valid" || name == "validation") return &dataset.val;
  return name == "test" || name == "testing" ? &dataset.test : nullptr;
}

void add_class_folders(const fs::path& parent, std::vector<std::string>& classes,
                       std::vector<Example>& examples) {
  for (const fs::path& folder : subfolders(parent)) {
    const std::vector<fs::path> images = list_images(folder);
    if (images.empty()) continue;
    const std::string name = folder.filename().string();
    const auto label = std::ranges::find(classes, lower_case(name), lower_case) - classes.begin();
    if (label == std::ssize(classes)) classes.push_back(name);
    for (const fs::path& image : images)
      examples.push_back({.file = image, .label = static_cast<int>(label)});
  }
  const auto loose = std::ranges::count_if(fs::directory_iterator(parent), [](const fs::path& path) {
    return has_image_extension(path) && !is_hidden(path);
  });
  if (loose > 0)
    log_warning(fmt::format("{}: {} images are in no class folder and are left out", parent.string(), loose));
}

void attach_depth(const fs::path& folder, Dataset& dataset) {
  if (!fs::is_directory(folder)) return;
  std::unordered_set<std::string> present;
  for (const auto& entry : fs::directory_iterator(folder)) present.insert(entry.path());
  for (std::vector<Example>* split : {&dataset.train, &dataset.val, &dataset.test}) {
    for (Example& example : *split) {
      std::string file = folder / fs::path(example.file).filename().replace_extension(".png");
      if (!present.contains(file)) continue;
      example.depth_file = std::move(file);
      dataset.has_depth = true;
    }
  }
}

cv::Mat nearest_in_cells(const cv::Mat_<float>& depth_m, cv::Size grid) {
  if (depth_m.size() == grid) return depth_m;
  const auto covered = [](int cell, int cells, int length) {
    return cv::Range(cell * length / cells, ((cell + 1) * length + cells - 1) / cells);
  };
  cv::Mat_<float> nearest(grid, std::numeric_limits<float>::quiet_NaN());
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      for (const float depth :
           depth_m(covered(y, grid.height, depth_m.rows), covered(x, grid.width, depth_m.cols))) {
        nearest(y, x) = std::fmin(nearest(y, x), depth);
      }
    }
  }
  return nearest;
}

}  // namespace

Dataset Dataset::open(const fs::path& folder) {
  Dataset dataset;
  const std::vector<fs::path> folders = subfolders(folder);
  dataset.description = finished_description(folder);
  if (dataset.description) dataset.classes = dataset.description->classes;
  // A class may be called "train" too, but then its images lie in it directly.
  const bool has_splits = std::ranges::any_of(
      folders, [&](const fs::path& part) { return split_for(part, dataset) && !subfolders(part).empty(); });
  if (has_splits) {
    for (const fs::path& part : folders) {
      if (std::vector<Example>* split = split_for(part, dataset)) {
        add_class_folders(part, dataset.classes, *split);
      } else if (part.filename() != kDepthFolder) {
        log_warning(fmt::format("{} is not train, val or test, and is left out", part.string()));
      }
    }
    attach_depth(folder / kDepthFolder, dataset);
  } else {
    add_class_folders(folder, dataset.classes, dataset.train);
  }
  if (dataset.train.empty() && dataset.val.empty() && dataset.test.empty()) {
    throw InputError(
        "{} has no class folders with images; lay it out as CLASS/NAME.jpg or train/CLASS/NAME.jpg",
        folder.string());
  }
  return dataset;
}

void Dataset::ensure_validation() {
  if (!val.empty()) return;
  std::map<int, int> counts;
  for (const Example& example : train) ++counts[example.label];
  std::map<int, int> seen;
  std::vector<Example> kept;
  for (Example& example : train) {
    const int count = counts[example.label];
    const int held_out = count < 2 ? 0 : std::max(1, count / 5);
    (++seen[example.label] > count - held_out ? val : kept).push_back(std::move(example));
  }
  train = std::move(kept);
}

LabelledImage load_example(const Example& example, cv::Size size, cv::Size depth_grid) {
  LabelledImage image{.rgb = resize_area(read_image(example.file), size)};
  if (example.depth_file.empty() || depth_grid.empty()) return image;
  const cv::Mat depth_cm = decode_image(example.depth_file, cv::IMREAD_UNCHANGED);
  if (depth_cm.type() != CV_16UC1) throw InputError("{} is not a 16-bit grey image", example.depth_file);
  image.depth_m = nearest_in_cells(decode_depth(depth_cm), depth_grid);
  return image;
}

}  // namespace whimbrel
