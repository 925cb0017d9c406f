#pragma once

// The inner loops of training on a CPU. Maps are channels-last, of floats or of bfloat16s; sums are floats.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace whimbrel::cpu {

// Whether the processor multiplies pairs of bfloat16s. If not, nothing below may be given any.
bool has_bfloat16();

constexpr uint32_t rounded_to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

inline constexpr int kColumnMultiple = 16;

constexpr int padded(int columns) {
  return (columns + kColumnMultiple - 1) / kColumnMultiple * kColumnMultiple;
}

// A product's right side is cut into panels of this many columns, which fill the registers.
constexpr int panel_width(int columns) {
  return padded(columns) % 48 == 0 && padded(columns) % 64 != 0 ? 48 : 64;
}

// u = scale * z + shift for each channel, then min(max(u, slope * u), cap). The arrays are `padded`.
struct Activation {
  std::vector<float> scale;
  std::vector<float> shift;
  float slope = 1;
  float cap = std::numeric_limits<float>::infinity();
};

using Offsets = std::span<const ptrdiff_t>;  // In bytes.

// out[out_rows[r]][c] = sum over k of left[rows[r] + inner[k]] * right[k][c]. By its offsets alone, it is a
// convolution or either of its gradients. Each operand is a word: a float, or two bfloat16s.
struct Product {
  bool in_bfloat16 = false;
  const std::byte* left = nullptr;
  Offsets rows;
  Offsets inner;
  const uint32_t* right = nullptr;
  ptrdiff_t right_step = 0;  // Words from one k to the next.
  ptrdiff_t panel_step = 0;
  int columns = 0;
  std::byte* out = nullptr;
  Offsets out_rows;
  const Activation* activation = nullptr;
  bool add_to_floats = false;  // Whose rows are `padded`.
};

void multiply(const Product& product);

// The same for a depthwise layer: each column has its own of `left`, and `right` is floats, in one panel.
void multiply_depthwise(const Product& product);

// sums[k][c] += sum over r of left[rows[r] + inner[k]][c] * errors[r][c]
void correlate_depthwise(const Product& product, const std::byte* errors, float* sums);

// out[i] holds first[i] and second[i], or zero if `second` is null.
void pair_up(const std::byte* first, const std::byte* second, size_t count, uint32_t* out);

struct Map {
  bool in_bfloat16 = false;
  std::byte* values = nullptr;
  size_t rows = 0;
  int channels = 0;
};

struct Moments {
  std::vector<float> first;
  std::vector<float> second;
};

// Each channel's mean and variance.
Moments measure(const Map& z);

void activate(const Map& z, const Activation& activation, std::byte* out);

// With g the error of u that follows from `errors`: the sums of g, and of g * (z - centre).
Moments sum_errors(const Map& z, const Activation& activation, const std::byte* errors, const float* centre);

// out = scale * g + line.first + line.second * z
void pass_errors(const Map& z, const Activation& activation, const std::byte* errors, const Moments& line,
                 std::byte* out);

}  // namespace whimbrel::cpu
