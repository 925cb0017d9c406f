#include "whimbrel/learn/cpu/orthogonalise.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "whimbrel/learn/cpu/kernels.h"

namespace whimbrel::cpu {
namespace {

std::vector<ptrdiff_t> multiples(ptrdiff_t step, int count) {
  std::vector<ptrdiff_t> offsets(count);
  for (int i = 0; i < count; ++i) offsets[i] = i * step;
  return offsets;
}

// Both sizes are padded with zeros. `Element` is float, or uint16_t for the bits of a bfloat16.
template <class Element>
struct Matrix {
  static constexpr int kPerWord = sizeof(uint32_t) / sizeof(Element);

  Matrix(int height, int width)
      : rows(padded(height)), columns(padded(width)), values(size_t{1} * rows * columns) {}

  std::byte* row(ptrdiff_t i) { return reinterpret_cast<std::byte*>(&values[i * columns]); }

  float get(ptrdiff_t i, ptrdiff_t j) const {
    if constexpr (kPerWord == 1) return values[i * columns + j];
    return std::bit_cast<float>(static_cast<uint32_t>(values[i * columns + j]) << 16);
  }

  void set(ptrdiff_t i, ptrdiff_t j, float value) {
    values[i * columns + j] = kPerWord == 1 ? value : static_cast<Element>(rounded_to_bfloat16(value));
  }

  void add_to_diagonal(float amount) {
    for (int i = 0; i < rows; ++i) set(i, i, get(i, i) + amount);
  }

  // As a product's right side, in which a word of bfloat16s holds two rows.
  const uint32_t* words() {
    if constexpr (kPerWord == 1) return reinterpret_cast<const uint32_t*>(values.data());
    paired.resize(values.size() / 2);
    for (ptrdiff_t i = 0; i < rows; i += 2) pair_up(row(i), row(i + 1), columns, &paired[i / 2 * columns]);
    return paired.data();
  }

  // `left` has this matrix's rows, and `right` its columns. Without `left`, it is the transpose of `right`.
  void become_product(Matrix* left, Matrix& right, float factor = 1) {
    const Activation scaling{std::vector(columns, factor), std::vector<float>(columns)};
    const uint32_t* operand = right.words();
    const ptrdiff_t word = sizeof(uint32_t);
    multiply({.in_bfloat16 = kPerWord == 2,
              .left = left != nullptr ? left->row(0) : reinterpret_cast<const std::byte*>(operand),
              .rows = multiples(left != nullptr ? left->columns * word / kPerWord : word, rows),
              .inner = multiples(left != nullptr ? word : columns * word, right.rows / kPerWord),
              .right = operand,
              .right_step = columns,
              .panel_step = panel_width(columns),
              .columns = columns,
              .out = row(0),
              .out_rows = multiples(columns * word / kPerWord, rows),
              .activation = &scaling});
  }

  int rows;
  int columns;
  hwy::AlignedVector<Element> values;
  hwy::AlignedVector<uint32_t> paired;
};

template <class Element>
void orthogonalise_as(std::span<float> matrix, int rows, float gain) {
  const int columns = static_cast<int>(matrix.size()) / rows;
  // The iteration works on the tall form, whose Gram matrix is the smaller.
  const int height = std::max(rows, columns);
  const int width = std::min(rows, columns);
  const auto for_each_element = [&](auto visit) {
    const ptrdiff_t down = rows > columns ? columns : 1;
    const ptrdiff_t across = rows > columns ? 1 : columns;
    for (int first = 0; first < width; first += kColumnMultiple) {
      for (int i = 0; i < height; ++i) {
        for (int j = first; j < std::min(first + kColumnMultiple, width); ++j)
          visit(i, j, matrix[i * down + j * across]);
      }
    }
  };
  const float scale =
      1 / (std::sqrt(std::transform_reduce(matrix.begin(), matrix.end(), matrix.begin(), 0.F)) + 1e-12F);
  Matrix<Element> x(height, width);
  Matrix<Element> next(height, width);
  Matrix<Element> gram(width, width);
  Matrix<Element> factor(width, width);
  for_each_element([&](int i, int j, float value) { x.set(i, j, scale * value); });
  for (int iteration = 0; iteration < NewtonSchulz::kIterations; ++iteration) {  // By Horner's rule.
    gram.become_product(nullptr, x);
    Matrix<Element> shifted = gram;
    shifted.add_to_diagonal(NewtonSchulz::kB / NewtonSchulz::kC);
    factor.become_product(&gram, shifted, NewtonSchulz::kC);
    factor.add_to_diagonal(NewtonSchulz::kA);
    next.become_product(&x, factor);
    std::swap(x, next);
  }
  for_each_element([&](int i, int j, float& value) { value = gain * x.get(i, j); });
}

}  // namespace

void orthogonalise(std::span<float> matrix, int rows, float gain, bool in_bfloat16) {
  (in_bfloat16 ? orthogonalise_as<uint16_t> : orthogonalise_as<float>)(matrix, rows, gain);
}

}  // namespace whimbrel::cpu
