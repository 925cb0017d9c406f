#include "whimbrel/learn/reinforcement/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/learn/reinforcement/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kColumnMultiple>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr int kTileRows = HWY_REGISTERS >= 32 ? 8 : 4;

// The sums of one tile stay in registers.
template <int kRows, int kVectors>
HWY_INLINE void multiply_tile(const Product& p, int row, int column) {
  Vector sums[kRows][kVectors];
  HWY_UNROLL(16)
  for (int i = 0; i < kRows * kVectors; ++i) {
    const float* start = p.start + (row + i / kVectors) * p.start_row_step + column;
    sums[i / kVectors][i % kVectors] = hn::LoadU(kFloats, start + i % kVectors * kLanes);
  }
  const float* left = p.left.values + row * p.left.row_step;
  const float* right = p.right + column;
  for (int k = 0; k < p.inner; ++k, left += p.left.column_step, right += p.columns) {
    HWY_UNROLL(16)
    for (int i = 0; i < kRows * kVectors; ++i) {
      Vector& sum = sums[i / kVectors][i % kVectors];
      sum = hn::MulAdd(hn::Set(kFloats, left[i / kVectors * p.left.row_step]),
                       hn::LoadU(kFloats, right + i % kVectors * kLanes), sum);
    }
  }
  HWY_UNROLL(16)
  for (int i = 0; i < kRows * kVectors; ++i) {
    float* result = p.result + (row + i / kVectors) * p.columns + column;
    hn::StoreU(sums[i / kVectors][i % kVectors], kFloats, result + i % kVectors * kLanes);
  }
}

template <int kRows>
HWY_INLINE int multiply_rows(const Product& p, int row) {
  for (; row + kRows <= p.rows; row += kRows) {
    int column = 0;
    for (; column + 2 * kLanes <= p.columns; column += 2 * kLanes) multiply_tile<kRows, 2>(p, row, column);
    if (column < p.columns) multiply_tile<kRows, 1>(p, row, column);
  }
  return row;
}

// A Pade approximant, within 1e-4 of tanh.
HWY_INLINE Vector fast_tanh(Vector x) {
  const auto constant = [](float value) HWY_ATTR { return hn::Set(kFloats, value); };
  x = hn::Clamp(x, constant(-4.97F), constant(4.97F));
  const Vector x2 = x * x;
  return x * (constant(135135) + x2 * (constant(17325) + x2 * (constant(378) + x2))) /
         (constant(135135) + x2 * (constant(62370) + x2 * (constant(3150) + x2 * constant(28))));
}

}  // namespace

void multiply_all(const Product& product) {
  const Product p = product;  // A copy cannot alias the result.
  multiply_rows<1>(p, multiply_rows<4>(p, multiply_rows<kTileRows>(p, 0)));
}

void activate_all(Activation activation, float* values, size_t count) {
  for (size_t i = 0; i < count && activation != Activation::kNone; i += kLanes) {
    const Vector x = hn::LoadU(kFloats, values + i);
    hn::StoreU(activation == Activation::kTanh ? fast_tanh(x) : hn::ZeroIfNegative(x), kFloats, values + i);
  }
}

void multiply_all_by_slope(Activation activation, const float* activated, float* errors, size_t count) {
  for (size_t i = 0; i < count && activation != Activation::kNone; i += kLanes) {
    const Vector y = hn::LoadU(kFloats, activated + i);
    const Vector error = hn::LoadU(kFloats, errors + i);
    hn::StoreU(activation == Activation::kTanh ? error - error * y * y
                                               : hn::IfThenElseZero(y > hn::Zero(kFloats), error),
               kFloats, errors + i);
  }
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(multiply_all);
HWY_EXPORT(activate_all);
HWY_EXPORT(multiply_all_by_slope);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_all)(product); }

void activate(Activation activation, float* values, size_t count) {
  HWY_DYNAMIC_DISPATCH(activate_all)(activation, values, count);
}

void multiply_by_slope(Activation activation, const float* activated, float* errors, size_t count) {
  HWY_DYNAMIC_DISPATCH(multiply_all_by_slope)(activation, activated, errors, count);
}

}  // namespace whimbrel
#endif
