#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/data/layout.h"

namespace whimbrel {

// Its boxes are shares of the image's width and height, clipped to the image.
struct BoxExample {
  BoxExample in_pixels(cv::Size size) const;

  std::string file;
  std::vector<Detection> objects;
  std::vector<Detection> crowds;  // COCO's crowds and VOC's difficult objects: neither taught nor scored.
};

// Images labelled with boxes in YOLO, COCO or Pascal VOC form. docs/detection-data.md gives the layouts.
struct BoxDataset {
  // Takes a folder, or its data.yaml, Darknet .data, list of images or COCO file. Reads every label, and
  // throws InputError, with the file and line, at a bad one.
  static BoxDataset open(const fs::path& path);

  std::vector<BoxExample>& operator[](Split split) { return splits.at(static_cast<size_t>(split)); }

  // If there is no validation split, holds out about a fifth, with copies and videos kept on one side.
  // If there is one, warns of what it shares with the training split.
  void ensure_validation();

  // The index of the class of this name in any letter case, which is added if it is new.
  int class_named(const std::string& name);

  std::vector<std::string> classes;
  bool has_names = true;                          // If not, the classes are called class0, class1 and so on.
  std::array<std::vector<BoxExample>, 3> splits;  // All are in the first, if the data has no splits.
  std::optional<DatasetDescription> description;
};

std::vector<std::string> files_of(const std::vector<BoxExample>& examples);

}  // namespace whimbrel
