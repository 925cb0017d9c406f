#pragma once

// How alike pictures are, and which of very many are alike.

#include <array>
#include <cstdint>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

namespace whimbrel {

// The coarse pattern of light and dark in a picture, whatever its size, brightness, contrast and colour.
struct Sketch {
  static Sketch of(const cv::Mat& grey);

  // The cosine between the patterns, mirrored or upside down if that fits better. A copy has nearly 1, and an
  // unrelated photo about 0.2. A blank picture is like nothing.
  float likeness(const Sketch& other) const;

  // The lowest 8x8 cosine waves. A mirror negates the waves that are odd along its axis, so they are kept in
  // four groups: even both ways, odd across, odd down, and odd both ways.
  std::array<std::array<int8_t, 16>, 4> waves{};
  bool readable = false;
};

// Reads the files on all threads.
std::vector<Sketch> sketch_files(const std::vector<std::string>& files);

// Calls `visit(query, reference, likeness)`, perhaps repeatedly, for pairs with at least `least_likeness`. Up
// to 2,000 sketches, all pairs are tried. Beyond that the time is linear: each query is tried against its
// neighbours in several random orders that keep like sketches together, which finds nearly every copy.
void find_alike(std::span<const Sketch> queries, std::span<const Sketch> references, float least_likeness,
                const std::function<void(int, int, float)>& visit);

}  // namespace whimbrel
