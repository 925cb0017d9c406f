// Included once for each of Highway's targets.
#if defined(WHIMBREL_LEARN_CPU_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WHIMBREL_LEARN_CPU_LANES_INL_H
#undef WHIMBREL_LEARN_CPU_LANES_INL_H
#else
#define WHIMBREL_LEARN_CPU_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "whimbrel/learn/cpu/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kColumnMultiple>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr int kLanes = hn::MaxLanes(kFloats);

// Float where the target has no bfloat16, which is then never asked for, to save compiling it.
using Narrow = std::conditional_t<HWY_NATIVE_DOT_BF16, hwy::bfloat16_t, float>;

// Calls `work` with a value of the elements' type.
template <class Work>
HWY_INLINE auto with_element(bool in_bfloat16, Work work) {
  if (in_bfloat16) return work(Narrow{});
  return work(float{});
}

template <class Element>
HWY_INLINE Vector load(const std::byte* from, int count = kLanes) {
  const hn::Rebind<Element, Floats> tag;
  const auto* elements = reinterpret_cast<const Element*>(from);
  const auto loaded = count >= kLanes ? hn::LoadU(tag, elements) : hn::LoadN(tag, elements, count);
  if constexpr (std::is_same_v<Element, float>) {
    return loaded;
  } else {
    return hn::PromoteTo(kFloats, loaded);
  }
}

template <class Element>
HWY_INLINE void store(Vector values, std::byte* to, int count = kLanes) {
  const hn::Rebind<Element, Floats> tag;
  hn::Vec<decltype(tag)> stored;
  if constexpr (std::is_same_v<Element, float>) {
    stored = values;
  } else {
    stored = hn::DemoteTo(tag, values);
  }
  auto* elements = reinterpret_cast<Element*>(to);
  count >= kLanes ? hn::StoreU(stored, tag, elements) : hn::StoreN(stored, tag, elements, count);
}

HWY_INLINE void add_to(float* sums, Vector values) {
  hn::StoreU(hn::Add(hn::LoadU(kFloats, sums), values), kFloats, sums);
}

// One vector of channels of an Activation.
struct ActivationLanes {
  HWY_INLINE ActivationLanes(const Activation& activation, int channel)
      : scale(hn::LoadU(kFloats, &activation.scale[channel])),
        shift(hn::LoadU(kFloats, &activation.shift[channel])),
        slope(hn::Set(kFloats, activation.slope)),
        cap(hn::Set(kFloats, activation.cap)) {}

  // Choices in place of Min and Max let a NaN through, so that divergence shows in the loss.
  HWY_INLINE Vector operator()(Vector z) const {
    const Vector u = hn::MulAdd(z, scale, shift);
    return hn::IfThenElse(hn::Gt(u, cap), cap,
                          hn::IfThenElse(hn::Gt(u, hn::Zero(kFloats)), u, hn::Mul(u, slope)));
  }

  HWY_INLINE Vector error_before(Vector z, Vector error) const {
    const Vector u = hn::MulAdd(z, scale, shift);
    return hn::IfThenZeroElse(hn::Gt(u, cap),
                              hn::IfThenElse(hn::Gt(u, hn::Zero(kFloats)), error, hn::Mul(error, slope)));
  }

  Vector scale, shift, slope, cap;
};

}  // namespace whimbrel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
