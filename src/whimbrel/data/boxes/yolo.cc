#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/boxes/overlap.h"
#include "whimbrel/data/boxes/yolo_index.h"
#include "whimbrel/data/class_folders.h"

namespace whimbrel {
namespace {

constexpr float kMostShare = 2;  // A larger number is no overshoot, but a count of pixels.

// Under `labels` where the image is under `images`, or else beside the image.
std::optional<fs::path> label_file_of(const fs::path& image) {
  std::vector<fs::path> folders;
  for (fs::path above = image.parent_path(); above.has_filename() && folders.empty();
       above = above.parent_path()) {
    const std::string name = lower_case(above.filename());
    if (name != "images" && name != "jpegimages") continue;
    for (const char* labels : {"labels", "Labels"})
      folders.push_back(above.parent_path() / labels / image.parent_path().lexically_relative(above));
  }
  folders.push_back(image.parent_path());
  for (const fs::path& folder : folders) {
    for (const char* extension : {".txt", ".TXT"}) {
      const fs::path file = folder / image.filename().replace_extension(extension);
      if (fs::exists(file)) return file.lexically_normal();
    }
  }
  return std::nullopt;
}

std::vector<float> numbers_in(const std::string& line, const std::string& place) {
  std::vector<float> numbers;
  std::istringstream words(line.substr(0, line.find('#')));
  for (std::string word; words >> word;) {
    const std::optional<float> number = parse_number(word);
    if (!number) {
      throw InputError(
          "{}: '{}' is not a number; write 'class x y width height' with spaces and decimal points", place,
          word.substr(0, 40));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

// From the numbers after the class: a centre and size, or a polygon's corners.
Box box_of(std::span<const float> shares, const std::string& place) {
  if (shares.size() < 4 || shares.size() % 2 != 0) {
    throw InputError(
        "{}: {} numbers; write 'class x y width height', or a class and three or more 'x y' corners", place,
        shares.size() + 1);
  }
  for (const float share : shares) {
    if (std::abs(share) > kMostShare)
      throw InputError("{}: {} is far outside 0 to 1; divide pixels by the image's width and height", place,
                       share);
  }
  if (shares.size() == 4) {
    if (shares[2] < 0 || shares[3] < 0)
      throw InputError("{}: the width or height is negative; correct it", place);
    return {shares[0] - shares[2] / 2, shares[1] - shares[3] / 2, shares[0] + shares[2] / 2,
            shares[1] + shares[3] / 2};
  }
  Box box{shares[0], shares[1], shares[0], shares[1]};
  for (size_t i = 2; i < shares.size(); i += 2)
    box = hull_of(box, {shares[i], shares[i + 1], shares[i], shares[i + 1]});
  return box;
}

std::vector<Detection> read_labels(const fs::path& file, int class_count) {
  std::vector<Detection> objects;
  const std::vector<std::string> lines = read_lines(file);
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string place = fmt::format("{}:{}", file.string(), i + 1);
    const std::vector<float> numbers = numbers_in(lines[i], place);
    if (numbers.empty()) continue;
    const int label = static_cast<int>(numbers[0]);
    if (static_cast<float>(label) != numbers[0] || label < 0 || label >= class_count) {
      throw InputError("{}: there is no class {}; use a whole number from 0 to {}, or name more classes",
                       place, numbers[0], class_count - 1);
    }
    add_object(objects, box_of(std::span(numbers).subspan(1), place), label, place);
  }
  return objects;
}

}  // namespace

BoxDataset read_yolo(const FileTree& tree, const fs::path& index_file) {
  const YoloIndex index = YoloIndex::read(tree, index_file);
  BoxDataset dataset{.has_names = !index.names.empty()};
  std::vector<int> labels;  // Two numbers may have one name.
  labels.reserve(index.names.size());
  for (const std::string& name : index.names) labels.push_back(dataset.class_named(name));
  const auto read = [&](const fs::path& file) {
    std::vector<Detection> objects =
        read_labels(file, dataset.has_names ? static_cast<int>(labels.size()) : kMostClasses);
    for (Detection& object : objects) {
      while (std::ssize(labels) <= object.label)
        labels.push_back(dataset.class_named(fmt::format("class{}", labels.size())));
      object.label = labels[object.label];
    }
    return objects;
  };
  std::vector<fs::path> unlabelled;
  size_t image_count = 0;
  for (size_t split = 0; split < index.images.size(); ++split) {
    for (const fs::path& image : index.images.at(split)) {
      ++image_count;
      BoxExample& example = dataset.splits.at(split).emplace_back(BoxExample{.file = image});
      if (const auto file = label_file_of(image)) {
        example.objects = read(*file);
        const fs::path crowds = file->parent_path().parent_path() / kCrowdFolder / file->filename();
        if (fs::exists(crowds) && crowds != *file) example.crowds = read(crowds);
      } else if (fs::exists(image)) {
        unlabelled.push_back(image);
      }
    }
  }
  if (unlabelled.size() == image_count) {
    throw InputError(
        "{} has no images with boxes; lay it out as images/NAME.jpg with labels/NAME.txt, or add COCO JSON "
        "or VOC XML",
        tree.root().string());
  }
  if (!unlabelled.empty()) {
    log_warning(fmt::format("{} images have no label file and count as background, such as {}",
                            unlabelled.size(), unlabelled.front().string()));
  }
  return dataset;
}

}  // namespace whimbrel
