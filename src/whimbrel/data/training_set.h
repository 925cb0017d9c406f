#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/data/dataset.h"

namespace whimbrel {

// A recipe's `data` section.
struct DataSettings {
  static DataSettings parse(const Config& config);

  std::vector<std::string> classes;  // Those to keep; empty keeps all.
  double validation_share = 0.2;     // Of a folder that has no validation split.
  bool refit = false;                // Whether a small set's model is trained again, on those images too.
};

// The images that a classifier is trained and validated on, from one or more folders.
struct TrainingSet {
  struct Source {
    std::string folder;
    int repeats = 1;  // How often each of its training images comes in an epoch.
    bool was_split_here = false;
  };

  // Classes are matched by name. Each folder without a validation split gives up one, and a supplied split is
  // checked for leaks. A folder that is much smaller than another is repeated, so that it is not drowned.
  static TrainingSet gather(const fs::path& data, const std::vector<fs::path>& more_data,
                            const DataSettings& settings);

  // How it gets from `whimbrel` to the trainer.
  void write(const fs::path& file) const;
  static TrainingSet read(const fs::path& file);

  // With what was split off here trained on too. The trainer needs a validation image, so one stays there.
  TrainingSet without_holding_out() const;

  std::vector<std::string> classes;
  std::vector<Source> sources;
  std::vector<Example> train;
  std::vector<Example> val;
  size_t leaked = 0;  // Supplied validation and test images that are related to training images.
  bool has_depth = false;

  // Of the folders that `collect` wrote, if any.
  bool has_manifest = false;
  double horizontal_fov_rad = 0;
  std::vector<std::string> credits;
};

}  // namespace whimbrel
