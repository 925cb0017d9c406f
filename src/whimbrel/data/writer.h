#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/data/layout.h"

namespace whimbrel {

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
  // Instead of `label`, if the description has boxes. In the pixels of `rgb`; none makes it a background.
  std::vector<Detection> boxes;
  std::vector<Detection>
      crowds;  // Likewise: objects too small or hidden to be either taught or held against a detector.
};

// The samples of one world, which all go to one split.
struct SampleGroup {
  int index = 0;  // Unique in the data set.
  Split split = Split::kTrain;
  uint64_t world_seed = 0;
  std::string world_kind;
  std::vector<Sample> samples;
};

// Writes DIR/{train,val,test}/CLASS/NAME.jpg and DIR/depth/NAME.png or, with boxes,
// DIR/{train,val,test}/{images/NAME.jpg,labels/NAME.txt} (docs/formats.md).
// It returns the group's rows of the manifest. Any threads and processes may write different groups at once.
std::string write_samples(const fs::path& folder, const DatasetDescription& description,
                          const SampleGroup& group);

// Keeps a data set's records. Its bytes depend on neither the order of the groups nor who wrote them.
class DatasetWriter {
 public:
  // Starts a data set, or resumes the one in `folder`, finished or not. Throws InputError if that has another
  // description, or if the folder holds other data. `overwrite` removes an earlier data set of ours first.
  DatasetWriter(fs::path folder, DatasetDescription description, bool overwrite = false);

  // Whether this or an earlier run has written the whole group.
  bool has_group(int index) const;

  // Marks a group as whole, given what `write_samples` returned for it.
  void record(int index, const std::string& rows) const;

  // Writes the manifest of all groups and returns the number of samples. Readers refuse a data set till then.
  size_t finish() const;

 private:
  fs::path group_record(int index) const;

  fs::path folder_;
  DatasetDescription description_;
};

}  // namespace whimbrel
