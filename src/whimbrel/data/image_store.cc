#include "whimbrel/data/image_store.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/random.h"

namespace whimbrel {
namespace {

uint64_t hash_of(const cv::Mat& image) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(image.data), image.total() * image.elemSize()});
}

}  // namespace

ImageStore::ImageStore(const std::vector<Example>& examples, cv::Size size, cv::Size depth_grid,
                       size_t budget_bytes)
    : size_(size), depth_grid_(depth_grid), entries_(examples.size()) {
  const size_t bytes_each = 3 * size.area() + sizeof(float) * depth_grid.area();
  const size_t cached_count = std::min(examples.size(), budget_bytes / bytes_each);
  cached_bytes_ = cached_count * bytes_each;
  std::vector<std::string> errors(examples.size());
  std::vector<uint64_t> hashes(examples.size());
  tbb::parallel_for(size_t{0}, examples.size(), [&](size_t i) {
    try {
      const LabelledImage image = load_example(examples[i], size, depth_grid);
      hashes[i] = Random::mix(hash_of(image.rgb) + examples[i].label) + hash_of(image.depth_m);
      entries_[i] = {examples[i], i < cached_count ? image : LabelledImage()};
    } catch (const InputError& error) {
      errors[i] = error.what();
    }
  });
  for (const uint64_t hash : hashes) fingerprint_ = Random::mix(fingerprint_ + hash);
  std::erase_if(entries_, [](const Entry& entry) { return entry.example.file.empty(); });
  std::erase(errors, "");
  errors_ = errors;
}

LabelledImage ImageStore::load(size_t index) const {
  const Entry& entry = entries_[index];
  return entry.cached.rgb.empty() ? load_example(entry.example, size_, depth_grid_) : entry.cached;
}

}  // namespace whimbrel
