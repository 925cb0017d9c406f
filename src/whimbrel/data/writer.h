#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel {

enum class Split { kTrain, kVal, kTest };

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
};

struct Sample {
  cv::Mat rgb;  // CV_8UC3.
  int label = 0;
  // Optional, CV_32F, of any size: the nearest depth in each cell of a grid over the image.
  // Infinity is the sky; zero or NaN is unknown and is left out of the loss.
  cv::Mat depth_m;
  std::string light;
  Vec3 position_m = Vec3::Zero();
  Vec3 roll_pitch_yaw_rad = Vec3::Zero();
  std::vector<std::string> extras;  // One for each of the description's extra columns.
};

// The samples of one world, which all go to one split.
struct SampleGroup {
  int index = 0;  // Unique in the data set.
  Split split = Split::kTrain;
  uint64_t world_seed = 0;
  std::string world_kind;
  std::vector<Sample> samples;
};

// Writes DIR/{train,val,test}/CLASS/NAME.jpg, DIR/depth/NAME.png and DIR/manifest.csv (docs/formats.md).
// The bytes depend on neither the order of the groups nor the thread count.
class DatasetWriter {
 public:
  // Starts a data set, or resumes the one in `folder`, finished or not. Throws InputError if that has another
  // description, unless `overwrite`, which removes it; or if the folder holds other data.
  DatasetWriter(fs::path folder, DatasetDescription description, bool overwrite = false);

  // Whether this or an earlier run has written the whole group. Thread-safe.
  bool has_group(int index) const;

  // Thread-safe for different groups.
  void write(const SampleGroup& group) const;

  // Writes the manifest of all groups and returns the number of samples. Readers refuse a data set till then.
  size_t finish() const;

 private:
  fs::path group_record(int index) const;

  fs::path folder_;
  DatasetDescription description_;
};

}  // namespace whimbrel
