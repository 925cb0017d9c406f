#pragma once

// What the writer and the reader of a data set agree on. docs/formats.md describes it.

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel {

enum class Split { kTrain, kVal, kTest };

inline constexpr std::array kSplitFolders = {"train", "val", "test"};
inline constexpr const char* kDepthFolder = "depth";
inline constexpr const char* kCrowdFolder = "crowds";
inline constexpr const char* kDescriptionFile = "dataset.json";
inline constexpr const char* kYoloFile = "data.yaml";
inline constexpr const char* kManifestFile = "manifest.csv";

// Everything that decides a data set's bytes. It is stored as DIR/dataset.json.
struct DatasetDescription {
  std::string skill;
  std::vector<std::string> classes;  // Sample::label indexes these, and a trained model keeps their order.
  Pinhole lens;
  uint64_t seed = 0;
  std::string
      settings;  // The recipe's `collect` section as YAML, and whatever else a resumed run must share.
  std::string credits;
  std::vector<std::string> extra_columns;  // The manifest's, after the standard ones.
  int jpeg_quality = 92;                   // 0 writes PNG.
  bool has_boxes = false;  // Whether it is labelled with boxes, in YOLO form, not by class folders.
};

std::string to_text(const DatasetDescription& description);
DatasetDescription read_description(const fs::path& file);

// That of a collected data set, or nothing for another folder. Throws InputError if the collection is
// unfinished.
std::optional<DatasetDescription> finished_description(const fs::path& folder);

// Between metres and 16-bit centimetres, where 0 is unknown and 65535 is the sky.
cv::Mat encode_depth(const cv::Mat& depth_m);
cv::Mat decode_depth(const cv::Mat& depth_cm);

}  // namespace whimbrel
