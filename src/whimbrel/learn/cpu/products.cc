#include <algorithm>

#include "whimbrel/learn/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/learn/cpu/products.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/learn/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::cpu::HWY_NAMESPACE {
namespace {

using Words = hn::RebindToUnsigned<Floats>;
constexpr Words kWords;

template <class Element>
HWY_INLINE Vector add_product(hn::Vec<Words> a, hn::Vec<Words> b, Vector sum) {
  if constexpr (std::is_same_v<Element, float>) {
    return hn::MulAdd(hn::BitCast(kFloats, a), hn::BitCast(kFloats, b), sum);
  } else {
    const hn::Repartition<Element, Floats> pairs;
    Vector unused = hn::Zero(kFloats);  // Only emulations keep a second sum.
    return hn::ReorderWidenMulAccumulate(kFloats, hn::BitCast(pairs, a), hn::BitCast(pairs, b), sum, unused);
  }
}

// Writes `sums`, which are [row][vector], leaving out what lies past the last row or column.
template <class Element, int kRows, int kVectors>
HWY_INLINE void finish(const Product& p, size_t row, int column, const Vector* sums) {
  std::byte* const out = p.out;
  HWY_UNROLL(8)
  for (int i = 0; i < kRows; ++i) {
    if (row + i >= p.rows.size()) return;
    std::byte* const to = out + p.out_rows[row + i];
    HWY_UNROLL(4)
    for (int j = 0; j < kVectors; ++j) {
      const int first = column + j * kLanes;
      const Vector sum = sums[i * kVectors + j];
      if (p.add_to_floats) {
        add_to(reinterpret_cast<float*>(to) + first, sum);
      } else if (first < p.columns) {
        store<Element>(p.activation ? ActivationLanes(*p.activation, first)(sum) : sum,
                       to + first * sizeof(Element), p.columns - first);
      }
    }
  }
}

// The sums of one tile stay in registers.
template <class Element, int kRows, int kVectors>
HWY_NOINLINE void multiply_columns(const Product p, const uint32_t* panel, int column) {
  for (size_t row = 0; row < p.rows.size(); row += kRows) {
    const std::byte* left[kRows];
    Vector sums[kRows * kVectors];
    HWY_UNROLL(8)
    for (int i = 0; i < kRows; ++i) left[i] = p.left + p.rows[std::min(row + i, p.rows.size() - 1)];
    HWY_UNROLL(24)
    for (int i = 0; i < kRows * kVectors; ++i) sums[i] = hn::Zero(kFloats);
    const uint32_t* right = panel;
    for (const ptrdiff_t offset : p.inner) {
      hn::Vec<Words> weights[kVectors];
      HWY_UNROLL(4)
      for (int j = 0; j < kVectors; ++j) weights[j] = hn::LoadU(kWords, right + j * kLanes);
      right += p.right_step;
      HWY_UNROLL(8)
      for (int i = 0; i < kRows; ++i) {
        uint32_t word = 0;
        hwy::CopyBytes<sizeof word>(left[i] + offset, &word);
        HWY_UNROLL(4)
        for (int j = 0; j < kVectors; ++j)
          sums[i * kVectors + j] =
              add_product<Element>(hn::Set(kWords, word), weights[j], sums[i * kVectors + j]);
      }
    }
    finish<Element, kRows, kVectors>(p, row, column, sums);
  }
}

template <class Element>
void multiply_panels(const Product& p) {
  const int width = panel_width(p.columns);
  for (int column = 0; column < p.columns;) {
    // A product over nothing has no weights to point into.
    const uint32_t* panel =
        p.inner.empty() ? nullptr : p.right + column / width * p.panel_step + column % width;
    int vectors = 2;
    if constexpr (kLanes == kColumnMultiple) {
      vectors = std::min(width, padded(p.columns) - column) / kLanes;
      if (vectors == 1) multiply_columns<Element, 8, 1>(p, panel, column);
      if (vectors == 2) multiply_columns<Element, 8, 2>(p, panel, column);
      if (vectors == 3) multiply_columns<Element, 8, 3>(p, panel, column);
      if (vectors == 4) multiply_columns<Element, 6, 4>(p, panel, column);
    } else {
      multiply_columns<Element, 6, 2>(p, panel, column);
    }
    column += vectors * kLanes;
  }
}

template <class Element>
void multiply_channels(const Product p) {
  constexpr int kRows = 8;
  for (size_t row = 0; row < p.rows.size(); row += kRows) {
    for (int column = 0; column < p.columns; column += kLanes) {
      const std::byte* left[kRows];
      Vector sums[kRows];
      HWY_UNROLL(8)
      for (int i = 0; i < kRows; ++i) {
        left[i] = p.left + p.rows[std::min(row + i, p.rows.size() - 1)] + column * sizeof(Element);
        sums[i] = hn::Zero(kFloats);
      }
      const uint32_t* right = p.right + column;
      for (const ptrdiff_t offset : p.inner) {
        const Vector weights = hn::BitCast(kFloats, hn::LoadU(kWords, right));
        right += p.right_step;
        HWY_UNROLL(8)
        for (int i = 0; i < kRows; ++i)
          sums[i] = hn::MulAdd(load<Element>(left[i] + offset), weights, sums[i]);
      }
      finish<Element, kRows, 1>(p, row, column, sums);
    }
  }
}

template <class Element>
void correlate_channels(const Product p, const std::byte* errors, float* totals) {
  constexpr int kTaps = 9;
  for (size_t tap = 0; tap < p.inner.size(); tap += kTaps) {
    for (int column = 0; column < p.columns; column += kLanes) {
      const std::byte* left[kTaps];
      Vector sums[kTaps];
      HWY_UNROLL(9)
      for (int i = 0; i < kTaps; ++i) {
        left[i] = p.left + p.inner[std::min(tap + i, p.inner.size() - 1)] + column * sizeof(Element);
        sums[i] = hn::Zero(kFloats);
      }
      for (size_t row = 0; row < p.rows.size(); ++row) {
        const Vector error = load<Element>(errors + (row * p.columns + column) * sizeof(Element));
        HWY_UNROLL(9)
        for (int i = 0; i < kTaps; ++i)
          sums[i] = hn::MulAdd(load<Element>(left[i] + p.rows[row]), error, sums[i]);
      }
      HWY_UNROLL(9)
      for (int i = 0; i < kTaps; ++i) {
        if (tap + i < p.inner.size()) add_to(totals + (tap + i) * p.columns + column, sums[i]);
      }
    }
  }
}

}  // namespace

bool has_pairs() { return HWY_NATIVE_DOT_BF16; }

void multiply_any(const Product& p) {
  with_element(p.in_bfloat16, [&]<class Element>(Element) HWY_ATTR { return multiply_panels<Element>(p); });
}

void multiply_any_depthwise(const Product& p) {
  with_element(p.in_bfloat16, [&]<class Element>(Element) HWY_ATTR { return multiply_channels<Element>(p); });
}

void correlate_any(const Product& p, const std::byte* errors, float* sums) {
  with_element(p.in_bfloat16,
               [&]<class Element>(Element) HWY_ATTR { return correlate_channels<Element>(p, errors, sums); });
}

void pair_all(const std::byte* first, const std::byte* second, size_t count, uint32_t* out) {
  const hn::Rebind<uint16_t, Words> halves;
  const auto pair = [&](size_t i, auto load_halves) HWY_ATTR {
    const auto low = hn::PromoteTo(kWords, load_halves(reinterpret_cast<const uint16_t*>(first) + i));
    if (second == nullptr) return low;
    return hn::Or(low, hn::ShiftLeft<16>(hn::PromoteTo(
                           kWords, load_halves(reinterpret_cast<const uint16_t*>(second) + i))));
  };
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes)
    hn::StoreU(pair(i, [&](const uint16_t* from) HWY_ATTR { return hn::LoadU(halves, from); }), kWords,
               out + i);
  if (i == count) return;
  hn::StoreN(pair(i, [&](const uint16_t* from) HWY_ATTR { return hn::LoadN(halves, from, count - i); }),
             kWords, out + i, count - i);
}

}  // namespace whimbrel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel::cpu {

HWY_EXPORT(has_pairs);
HWY_EXPORT(multiply_any);
HWY_EXPORT(multiply_any_depthwise);
HWY_EXPORT(correlate_any);
HWY_EXPORT(pair_all);

bool has_bfloat16() { return HWY_DYNAMIC_DISPATCH(has_pairs)(); }

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_any)(product); }

void multiply_depthwise(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_any_depthwise)(product); }

void correlate_depthwise(const Product& product, const std::byte* errors, float* sums) {
  HWY_DYNAMIC_DISPATCH(correlate_any)(product, errors, sums);
}

void pair_up(const std::byte* first, const std::byte* second, size_t count, uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(pair_all)(first, second, count, out);
}

}  // namespace whimbrel::cpu
#endif
