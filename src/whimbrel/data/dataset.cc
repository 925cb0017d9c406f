#include "whimbrel/data/dataset.h"

#include <algorithm>
#include <limits>

#include <opencv2/imgcodecs.hpp>
#include <unordered_set>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/class_folders.h"
#include "whimbrel/data/splits.h"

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

// A class may be called "train" too, but then its images lie in it directly.
bool has_splits(const std::vector<fs::path>& folders) {
  Dataset any;
  return std::ranges::any_of(
      folders, [&](const fs::path& part) { return split_for(part, any) && !subfolders(part).empty(); });
}

// A collected image is called WORLD-SAMPLE.
std::string world_of(const fs::path& file) {
  const std::string name = file.stem();
  return name.substr(0, name.rfind('-'));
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
  Dataset dataset{.folder = folder};
  const std::vector<fs::path> folders = subfolders(folder);
  // An archive often unpacks into a folder of its own.
  if (folders.size() == 1 && !has_splits(folders) && has_splits(subfolders(folders[0])))
    return open(folders[0]);
  dataset.description = finished_description(folder);
  if (dataset.description) dataset.classes = dataset.description->classes;
  if (has_splits(folders)) {
    for (const fs::path& part : folders) {
      if (std::vector<Example>* split = split_for(part, dataset)) {
        std::ranges::move(read_class_folders(part, dataset.classes), std::back_inserter(*split));
      } else if (part.filename() != kDepthFolder) {
        log_warning(fmt::format("{} is not train, val or test, and is left out", part.string()));
      }
    }
    attach_depth(folder / kDepthFolder, dataset);
  } else {
    dataset.train = read_class_folders(folder, dataset.classes);
  }
  if (dataset.description) {
    for (Example& example : dataset.train) example.recording = world_of(example.file);
  }
  if (dataset.train.empty() && dataset.val.empty() && dataset.test.empty()) {
    throw InputError(
        "{} has no class folders with images; lay it out as CLASS/NAME.jpg or train/CLASS/NAME.jpg",
        folder.string());
  }
  return dataset;
}

std::vector<Example> Dataset::split_named(const std::string& name) const {
  std::vector<Example> examples;
  for (const auto& [own_name, split] : {std::pair("train", &train), {"val", &val}, {"test", &test}}) {
    if (name == own_name || name == "all") examples.insert(examples.end(), split->begin(), split->end());
  }
  if (examples.empty())
    throw InputError("the data has no split '{}' with images; use train, val, test or all", name);
  return examples;
}

void Dataset::keep_classes(const std::vector<std::string>& kept) {
  std::vector<std::string> known = kept;
  std::vector<int> labels(classes.size());
  std::ranges::transform(classes, labels.begin(),
                         [&](const std::string& name) { return label_of(name, known); });
  for (std::vector<Example>* split : {&train, &val, &test}) {
    for (Example& example : *split) example.label = labels[example.label];
    std::erase_if(*split, [&](const Example& example) { return example.label >= std::ssize(kept); });
  }
  classes = kept;
}

size_t Dataset::report_leaks(const std::vector<Split>& held_out) const {
  if (description) return 0;  // It was split by world.
  size_t count = 0;
  for (const Split split : held_out) {
    count += whimbrel::report_leaks(files_of(train), files_of(split == Split::kVal ? val : test),
                                    split == Split::kVal ? "validation" : "test");
  }
  return count;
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
