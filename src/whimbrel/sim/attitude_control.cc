// The built-in autopilot's inner loops, over SIMD lanes: attitude, rate and mixer.

#include <algorithm>

#include "whimbrel/sim/fleet_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/attitude_control.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

constexpr float kMaxTiltRateRadS = 3.84F;
constexpr float kMaxYawRateRadS = 2.5F;
constexpr float kYawGainPerS = 3;
constexpr float kTiltRateGainPerS = 20;
constexpr float kYawRateGainPerS = 8;
constexpr float kWantedLagS = 0.02F;

HWY_INLINE Real within(Real value, float limit) { return hn::Clamp(value, all(-limit), all(limit)); }

// The error splits into a tilt and a turn about the up axis, so a large yaw error never disturbs the tilt.
HWY_INLINE Real3 wanted_rate(const Slice& s) {
  const Real4 inverse = conjugate(s.get(s.block.q_WB));
  const Real4 target = s.get(s.block.target_q_WB);
  const Real4 e = target.w * inverse + turning(inverse, {target.x, target.y, target.z});
  const Real w = e.w + hn::CopySign(all(1e-6F), e.w);  // Upside down, any way round will do.
  const Real scale = all(2) / hn::Sqrt(w * w + e.z * e.z);
  const Real gain = scale * s.get(s.block.attitude_gain_per_s);
  return {within(gain * (w * e.x - e.y * e.z), kMaxTiltRateRadS),
          within(gain * (w * e.y + e.x * e.z), kMaxTiltRateRadS),
          within(all(kYawGainPerS) * hn::CopySign(scale, w) * e.z, kMaxYawRateRadS)};
}

// Feeding back angular acceleration makes slow motors act like ones with the wanted lag.
HWY_INLINE Real3 wanted_acceleration(const Slice& s, float lead, float step_s) {
  const Real3 rate = s.get(s.block.rate_B);
  const Real3 error = wanted_rate(s) - rate;
  const Real gain = all(lead * kTiltRateGainPerS);
  const Real damping = all((lead - 1) / step_s);
  const Real3 wanted = {gain * error.x - damping * (rate.x - s.get(s.block.earlier_rate_B[0])),
                        gain * error.y - damping * (rate.y - s.get(s.block.earlier_rate_B[1])),
                        all(kYawRateGainPerS) * error.z};
  s.put(s.block.earlier_rate_B[0], rate.x);
  s.put(s.block.earlier_rate_B[1], rate.y);
  return wanted;
}

// When the rotors cannot give everything, tilt comes first, then thrust, then yaw.
HWY_INLINE void mix(const FleetLayout& layout, const Slice& s, const Real3& wanted) {
  const auto for_tilt = [&](const FleetLayout::Motor& motor)
                            HWY_ATTR { return all(motor.mix[1]) * wanted.x + all(motor.mix[2]) * wanted.y; };
  Real thrust = s.get(s.block.target_thrust_over_weight);
  for (int i = 0; i < layout.rotors; ++i) {
    thrust = hn::Min(thrust, (all(1) - for_tilt(layout.motors[i])) * all(1 / layout.motors[i].mix[0]));
  }
  Real yaw_share = all(1);
  for (int i = 0; i < layout.rotors; ++i) {
    const Real squared = all(layout.motors[i].mix[0]) * thrust + for_tilt(layout.motors[i]);
    const Real for_yaw = all(layout.motors[i].mix[3]) * wanted.z;
    const Real room = hn::IfThenElse(for_yaw > all(0), all(1) - squared, squared);
    yaw_share = hn::Min(yaw_share, hn::Max(room, all(0)) / (hn::Abs(for_yaw) + all(1e-9F)));
    s.put(s.block.rotor_command[i], squared);
  }
  for (int i = 0; i < layout.rotors; ++i) {
    const Real squared =
        s.get(s.block.rotor_command[i]) + all(layout.motors[i].mix[3]) * wanted.z * yaw_share;
    s.put(s.block.rotor_command[i], hn::Sqrt(hn::Clamp(squared, all(0), all(1))));
  }
}

}  // namespace

void control_all(const FleetLayout& layout, FleetBlock* blocks, int count, float step_s) {
  const float lead = std::max(1.F, layout.lag_s / kWantedLagS);
  for (int vehicle = 0; vehicle < count; vehicle += kWidth) {
    const Slice slice = slice_at(blocks, vehicle);
    mix(layout, slice, wanted_acceleration(slice, lead, step_s));
  }
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(control_all);

void step_attitude_control(const FleetLayout& layout, FleetBlock* blocks, int count, float step_s) {
  HWY_DYNAMIC_DISPATCH(control_all)(layout, blocks, count, step_s);
}

}  // namespace whimbrel
#endif
