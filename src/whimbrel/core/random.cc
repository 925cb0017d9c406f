#include "whimbrel/core/random.h"

#include <cmath>
#include <numbers>

namespace whimbrel {
namespace {

uint64_t make_key(uint64_t seed, std::string_view purpose, uint64_t index) {
  uint64_t key = Random::mix(seed + 1);
  for (const unsigned char letter : purpose) key = Random::mix(key ^ letter) + 1;
  return Random::mix(Random::mix(key) + index);
}

}  // namespace

Random::Random(uint64_t seed, std::string_view purpose, uint64_t index)
    : key_(make_key(seed, purpose, index)), state_(key_) {}

double Random::log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }

double Random::normal(double mean, double deviation) {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return mean + deviation * radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace whimbrel
