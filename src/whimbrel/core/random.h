#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

namespace whimbrel {

// A small generator (SplitMix64) with its own distributions, since the standard library's differ between
// vendors. A stream depends only on its key, never on what other streams have drawn.
class Random {
 public:
  Random(uint64_t seed, std::string_view purpose, uint64_t index = 0);

  // A child stream, keyed by this stream's key: it is the same however much this one has drawn.
  Random fork(std::string_view purpose, uint64_t index = 0) const { return {key_, purpose, index}; }

  uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1.0p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double log_uniform(double low, double high);
  double normal(double mean = 0, double deviation = 1);
  bool chance(double probability) { return uniform() < probability; }

  // Both ends are included.
  int integer(int low, int high) { return low + static_cast<int>(uniform() * (1.0 + high - low)); }

  template <class Range>
  const auto& pick(const Range& choices) {
    return choices[integer(0, static_cast<int>(std::size(choices)) - 1)];
  }

  template <class Range>
  void shuffle(Range& items) {
    for (int i = static_cast<int>(std::size(items)) - 1; i > 0; --i)
      std::swap(items[i], items[integer(0, i)]);
  }

  static constexpr uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

 private:
  uint64_t key_;
  uint64_t state_;
};

}  // namespace whimbrel
