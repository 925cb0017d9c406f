#pragma once

// The arithmetic of small dense networks, in the widest SIMD that this processor has. At these sizes a
// general BLAS or LibTorch spends longer on its own overhead than on the work.

#include <cstddef>

namespace whimbrel {

constexpr int kColumnMultiple = 16;

// A matrix that is read one number at a time, so any layout will do.
struct Strided {
  const float* values;
  ptrdiff_t row_step;
  ptrdiff_t column_step;
};

// result = start + left * right. `right` and `result` are dense by rows, with a multiple of 16 columns.
struct Product {
  Strided left;
  const float* right;
  float* result;
  int rows;
  int inner;
  int columns;
  const float* start;
  ptrdiff_t start_row_step;  // Zero starts every row from the same numbers.
};

enum class Activation { kNone, kTanh, kRelu };

void multiply(const Product& product);

// Counts are multiples of 16.
void activate(Activation activation, float* values, size_t count);
void multiply_by_slope(Activation activation, const float* activated, float* errors, size_t count);

}  // namespace whimbrel
