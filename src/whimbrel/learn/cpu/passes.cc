#include <algorithm>

#include "whimbrel/learn/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/learn/cpu/passes.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/learn/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::cpu::HWY_NAMESPACE {
namespace {

// One vector of channels down a few rows, so that the map is read in order and coefficients stay in
// registers.
struct Strip {
  int channel;
  int count;
  size_t begin;  // In bytes.
  size_t end;
  size_t step;
};

template <class Element, class Work>
HWY_INLINE void over_strips(const Map& map, Work work) {
  constexpr size_t kRows = 16;
  const size_t step = map.channels * sizeof(Element);
  for (size_t row = 0; row < map.rows; row += kRows) {
    for (int channel = 0; channel < map.channels; channel += kLanes) {
      work(Strip{channel, map.channels - channel, row * step + channel * sizeof(Element),
                 std::min(row + kRows, map.rows) * step, step});
    }
  }
}

Moments zeros(const Map& map) {
  return {std::vector<float>(padded(map.channels)), std::vector<float>(padded(map.channels))};
}

template <class Element>
Moments measure_as(const Map z) {
  Moments moments = zeros(z);
  // The sums are about the first row, so that a large mean does not cancel the variance's digits.
  over_strips<Element>(z, [&](const Strip strip) HWY_ATTR {
    const Vector origin = load<Element>(z.values + strip.channel * sizeof(Element), strip.count);
    Vector sum = hn::Zero(kFloats);
    Vector squares = sum;
    for (size_t at = strip.begin; at < strip.end; at += strip.step) {
      const Vector value = hn::Sub(load<Element>(z.values + at, strip.count), origin);
      sum = hn::Add(sum, value);
      squares = hn::MulAdd(value, value, squares);
    }
    add_to(&moments.first[strip.channel], sum);
    add_to(&moments.second[strip.channel], squares);
  });
  for (int channel = 0; channel < z.channels; ++channel) {
    const float mean = moments.first[channel] / static_cast<float>(z.rows);
    moments.second[channel] =
        std::max(moments.second[channel] / static_cast<float>(z.rows) - mean * mean, 0.F);
    moments.first[channel] = mean + hn::GetLane(load<Element>(z.values + channel * sizeof(Element), 1));
  }
  return moments;
}

template <class Element>
void activate_as(const Map z, const Activation& activation, std::byte* out) {
  over_strips<Element>(z, [&, z, out](const Strip strip) HWY_ATTR {
    const ActivationLanes lanes(activation, strip.channel);
    for (size_t at = strip.begin; at < strip.end; at += strip.step)
      store<Element>(lanes(load<Element>(z.values + at, strip.count)), out + at, strip.count);
  });
}

template <class Element>
Moments sum_errors_as(const Map z, const Activation& activation, const std::byte* errors,
                      const float* centre) {
  Moments sums = zeros(z);
  over_strips<Element>(z, [&](const Strip strip) HWY_ATTR {
    const ActivationLanes lanes(activation, strip.channel);
    const Vector origin = hn::LoadU(kFloats, centre + strip.channel);
    Vector sum = hn::Zero(kFloats);
    Vector products = sum;
    for (size_t at = strip.begin; at < strip.end; at += strip.step) {
      const Vector value = load<Element>(z.values + at, strip.count);
      const Vector error = lanes.error_before(value, load<Element>(errors + at, strip.count));
      sum = hn::Add(sum, error);
      products = hn::MulAdd(error, hn::Sub(value, origin), products);
    }
    add_to(&sums.first[strip.channel], sum);
    add_to(&sums.second[strip.channel], products);
  });
  return sums;
}

template <class Element>
void pass_errors_as(const Map z, const Activation& activation, const std::byte* errors, const Moments& line,
                    std::byte* out) {
  over_strips<Element>(z, [&, z, errors, out](const Strip strip) HWY_ATTR {
    const ActivationLanes lanes(activation, strip.channel);
    const Vector offset = hn::LoadU(kFloats, &line.first[strip.channel]);
    const Vector slope = hn::LoadU(kFloats, &line.second[strip.channel]);
    for (size_t at = strip.begin; at < strip.end; at += strip.step) {
      const Vector value = load<Element>(z.values + at, strip.count);
      const Vector error = lanes.error_before(value, load<Element>(errors + at, strip.count));
      store<Element>(hn::MulAdd(error, lanes.scale, hn::MulAdd(value, slope, offset)), out + at, strip.count);
    }
  });
}

}  // namespace

Moments measure_any(const Map& z) {
  return with_element(z.in_bfloat16, [&]<class Element>(Element) HWY_ATTR { return measure_as<Element>(z); });
}

void activate_any(const Map& z, const Activation& activation, std::byte* out) {
  with_element(z.in_bfloat16,
               [&]<class Element>(Element) HWY_ATTR { return activate_as<Element>(z, activation, out); });
}

Moments sum_any(const Map& z, const Activation& activation, const std::byte* errors, const float* centre) {
  return with_element(z.in_bfloat16, [&]<class Element>(Element) HWY_ATTR {
    return sum_errors_as<Element>(z, activation, errors, centre);
  });
}

void pass_any(const Map& z, const Activation& activation, const std::byte* errors, const Moments& line,
              std::byte* out) {
  with_element(z.in_bfloat16, [&]<class Element>(Element) HWY_ATTR {
    return pass_errors_as<Element>(z, activation, errors, line, out);
  });
}

}  // namespace whimbrel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel::cpu {

HWY_EXPORT(measure_any);
HWY_EXPORT(activate_any);
HWY_EXPORT(sum_any);
HWY_EXPORT(pass_any);

Moments measure(const Map& z) { return HWY_DYNAMIC_DISPATCH(measure_any)(z); }

void activate(const Map& z, const Activation& activation, std::byte* out) {
  HWY_DYNAMIC_DISPATCH(activate_any)(z, activation, out);
}

Moments sum_errors(const Map& z, const Activation& activation, const std::byte* errors, const float* centre) {
  return HWY_DYNAMIC_DISPATCH(sum_any)(z, activation, errors, centre);
}

void pass_errors(const Map& z, const Activation& activation, const std::byte* errors, const Moments& line,
                 std::byte* out) {
  HWY_DYNAMIC_DISPATCH(pass_any)(z, activation, errors, line, out);
}

}  // namespace whimbrel::cpu
#endif
