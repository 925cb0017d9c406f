#pragma once

#include <vector>

#include "whimbrel/data/dataset.h"

namespace whimbrel {

// The readable images among some examples. As many as fit the budget stay decoded in memory, and the rest are
// read from disk each time; both give the same pixels.
class ImageStore {
 public:
  // Reads every file once, on all threads.
  ImageStore(const std::vector<Example>& examples, cv::Size size, cv::Size depth_grid, size_t budget_bytes);

  size_t size() const { return entries_.size(); }
  const Example& example(size_t index) const { return entries_[index].example; }
  const std::vector<std::string>& errors() const { return errors_; }
  size_t cached_bytes() const { return cached_bytes_; }

  // Changes if any pixel or label does.
  uint64_t fingerprint() const { return fingerprint_; }

  bool keeps(size_t index) const { return !entries_[index].cached.rgb.empty(); }

  // Thread-safe. The pixels may be the cache's own: do not write to them.
  LabelledImage load(size_t index) const;

 private:
  struct Entry {
    Example example;
    LabelledImage cached;
  };

  cv::Size size_;
  cv::Size depth_grid_;
  std::vector<Entry> entries_;
  std::vector<std::string> errors_;
  size_t cached_bytes_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace whimbrel
