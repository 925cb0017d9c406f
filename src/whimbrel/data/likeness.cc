#include "whimbrel/data/likeness.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/random.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr int kThumbnailSide = 32;
constexpr int kWaveCount = 8;
constexpr float kLength = 127;       // Of a sketch as a vector.
constexpr double kBlankLength = 30;  // About a third of a grey level of pattern.
constexpr size_t kLargeJpegBytes = 300'000;
constexpr int kOrders = 16;
constexpr int kKeyBits = 22;
constexpr int kLeastReach = 12;
constexpr int kPairsInAnOrder = 4'000'000;

using Group = std::array<int8_t, 16>;

int dot(const Group& a, const Group& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0); }

// Each bit of a sketch's key is the side of a random plane that it lies on.
struct Order {
  explicit Order(int index) {
    Random random(0, "likeness", index);
    for (Sketch& plane : planes) {
      for (Group& group : plane.waves) {
        for (int8_t& wave : group)
          wave = static_cast<int8_t>(std::clamp(random.normal(0, 40), -127.0, 127.0));
      }
    }
  }

  uint32_t key(const Sketch& sketch) const {
    // The first plane chooses one of the four mirror images, so that they all get the same key.
    const int across = dot(sketch.waves[1], planes[0].waves[1]) < 0 ? -1 : 1;
    const int down = dot(sketch.waves[2], planes[0].waves[2]) < 0 ? -1 : 1;
    uint32_t bits = 0;
    for (const Sketch& plane : std::span(planes).subspan(1)) {
      const auto along = [&](int group) { return dot(sketch.waves[group], plane.waves[group]); };
      bits = 2 * bits + (along(0) + across * along(1) + down * (along(2) + across * along(3)) > 0 ? 1 : 0);
    }
    return bits;
  }

  std::array<Sketch, kKeyBits + 1> planes;
};

cv::Mat read_grey(const fs::path& file) {
  std::error_code error;
  const bool is_large_jpeg =
      lower_case(file.extension()).starts_with(".jp") && fs::file_size(file, error) > kLargeJpegBytes;
  return decode_image(file, is_large_jpeg ? cv::IMREAD_REDUCED_GRAYSCALE_4 : cv::IMREAD_GRAYSCALE);
}

}  // namespace

Sketch Sketch::of(const cv::Mat& grey) {
  cv::Mat_<float> spectrum;
  cv::Mat thumbnail;
  cv::resize(grey, thumbnail, {kThumbnailSide, kThumbnailSide}, 0, 0, cv::INTER_AREA);
  cv::dct(cv::Mat_<float>(thumbnail), spectrum);
  cv::Mat_<float> low = spectrum(cv::Rect(0, 0, kWaveCount, kWaveCount));
  // A photo's waves weaken with their frequency. Left so, any two with a bright sky would be alike.
  for (int y = 0; y < kWaveCount; ++y) {
    for (int x = 0; x < kWaveCount; ++x) low(y, x) *= static_cast<float>(std::hypot(x, y));
  }
  const double length = cv::norm(low);
  Sketch sketch{.readable = true};
  if (length < kBlankLength) return sketch;
  for (int y = 0; y < kWaveCount; ++y) {
    for (int x = 0; x < kWaveCount; ++x) {
      sketch.waves[x % 2 + 2 * (y % 2)][x / 2 + 4 * (y / 2)] =
          cv::saturate_cast<int8_t>(kLength * low(y, x) / length);
    }
  }
  return sketch;
}

float Sketch::likeness(const Sketch& other) const {
  const auto along = [&](int group) { return dot(waves[group], other.waves[group]); };
  const int best = std::max(along(0) + along(1) + std::abs(along(2) + along(3)),
                            along(0) - along(1) + std::abs(along(2) - along(3)));
  return static_cast<float>(best) / (kLength * kLength);
}

std::vector<Sketch> sketch_files(const std::vector<std::string>& files) {
  std::vector<Sketch> sketches(files.size());
  tbb::parallel_for(size_t{0}, files.size(), [&](size_t i) {
    try {
      sketches[i] = Sketch::of(read_grey(files[i]));
    } catch (const InputError&) {
      sketches[i] = {};  // Whoever loads the images names it.
    }
  });
  return sketches;
}

void find_alike(std::span<const Sketch> queries, std::span<const Sketch> references, float least_likeness,
                const std::function<void(int, int, float)>& visit) {
  const auto count = static_cast<int>(references.size());
  const int reach = std::max(kLeastReach, kPairsInAnOrder / std::max(1, static_cast<int>(queries.size())));
  for (int index = 0; index < (reach >= count ? 1 : kOrders); ++index) {
    const Order order(index);
    const auto sorted_keys = [&](std::span<const Sketch> sketches) {
      std::vector<std::pair<uint32_t, int>> keys(sketches.size());
      tbb::parallel_for(0, static_cast<int>(keys.size()),
                        [&](int i) { keys[i] = {order.key(sketches[i]), i}; });
      std::ranges::sort(keys);
      return keys;
    };
    const auto keys = sorted_keys(references);
    int place = 0;
    for (const auto& query : queries.data() == references.data() ? keys : sorted_keys(queries)) {
      while (place < count && keys[place] < query) ++place;
      for (int near = std::max(0, place - reach); near < std::min(count, place + reach); ++near) {
        const float likeness = queries[query.second].likeness(references[keys[near].second]);
        if (likeness >= least_likeness) visit(query.second, keys[near].second, likeness);
      }
    }
  }
}

}  // namespace whimbrel
