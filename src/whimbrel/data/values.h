#pragma once

// Numbers that a network learns to measure in an image, such as the heading of a trail.

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "whimbrel/core/config.h"

namespace whimbrel {

// One element of the network's output "values", labelled by a column of the data set's manifest.
struct ValueColumn {
  static std::vector<ValueColumn> parse(const Config& list);

  std::string name;
  double weight = 1;
  double tolerance = 0.05;  // The loss is quadratic within it, and linear beyond.
  bool logistic = false;    // The label is a probability, and the output its logit.
  size_t mirror = 0;        // The column that gives this one in a mirrored image...
  bool negate = false;      // ...and whether its sign changes.
};

class ValueLabels {
 public:
  ValueLabels() = default;

  // Reads the manifest in `folder`, if there is one. Throws InputError if it lacks a column.
  ValueLabels(const fs::path& folder, std::vector<ValueColumn> columns);

  // Adds one number for each column. It is NaN if the cell is empty or the image is in no row.
  void append(const std::string& file, bool mirrored, std::vector<float>& values) const;

  uint64_t fingerprint() const { return fingerprint_; }

 private:
  std::vector<ValueColumn> columns_;
  std::unordered_map<std::string, std::vector<float>> by_file_;
  uint64_t fingerprint_ = 0;
};

}  // namespace whimbrel
