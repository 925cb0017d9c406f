// Newton-Euler dynamics of a multirotor, written once over SIMD lanes.

#include "whimbrel/sim/fleet_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/dynamics.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

// Sums over the rotors at one instant.
struct RotorSums {
  Real speed;
  Real spin;
  Real thrust;
  Real3 torque;

  HWY_INLINE void add(const FleetLayout::Motor& motor, Real rotor_speed) {
    const Real squared = rotor_speed * rotor_speed;
    speed = speed + rotor_speed;
    spin = spin + all(motor.spin) * rotor_speed;
    thrust = thrust + squared;
    torque = {torque.x + all(motor.y_m) * squared, torque.y - all(motor.x_m) * squared,
              torque.z - all(motor.spin) * squared};
  }
};

// What RK4 integrates besides position. The z of `rate_B` includes the rotors' angular momentum over Izz,
// so that the kick of a rotor that speeds up needs no term of its own.
struct Motion {
  Real3 velocity_W;
  Real4 q_WB;
  Real3 rate_B;
};

// `slope.q_WB` is twice the true slope.
HWY_INLINE Motion moved(const Motion& from, const Motion& slope, Real time) {
  return {from.velocity_W + time * slope.velocity_W, from.q_WB + (all(0.5F) * time) * slope.q_WB,
          from.rate_B + time * slope.rate_B};
}

HWY_INLINE Motion slope_of(const Slice& s, const Motion& now, const RotorSums& rotors) {
  const FleetBlock& b = s.block;
  // Drag is the same in every direction in the rotor plane, so the body's up axis is all that it needs.
  const Real3 up = up_axis(now.q_WB);
  const Real3 flow = s.get(b.wind_W) - now.velocity_W;
  const Real airspeed = hn::Sqrt(dot(flow, flow));
  const Real side_drag = s.get(b.rotor_drag_per_s) * rotors.speed + s.get(b.side_drag_per_m) * airspeed;
  const Real lift =
      s.get(b.thrust_m_s2) * rotors.thrust + (s.get(b.top_drag_per_m) * airspeed - side_drag) * dot(flow, up);

  const Real3 momentum = rotors.spin * s.get(b.rotor_momentum_rad_s);
  const Real3 rate = {now.rate_B.x, now.rate_B.y, now.rate_B.z - momentum.z};
  const Real3 torque = s.get(b.torque_rad_s2);
  const Real3 coupling = s.get(b.euler_coupling);
  return {{side_drag * flow.x + lift * up.x, side_drag * flow.y + lift * up.y,
           side_drag * flow.z - all(kGravity) + lift * up.z},
          turning(now.q_WB, rate),
          {torque.x * rotors.torque.x + (coupling.x * rate.z - momentum.x) * rate.y,
           torque.y * rotors.torque.y + (coupling.y * rate.z + momentum.y) * rate.x,
           torque.z * rotors.torque.z + coupling.z * rate.x * rate.y}};
}

// exp(-x), to RK4's order. Unlike RK4's own polynomial it decays for any x, so no lag is too short.
HWY_INLINE Real decay(Real x) {
  return all(1) / (all(1) + x * (all(1) + x * (all(0.5F) + x * (all(1.F / 6) + x * all(1.F / 24)))));
}

// Stands the vehicles that are `below` the floor on it, where they were, and rocks them onto their legs.
HWY_INLINE void stand(const Slice& s, hn::Mask<Tag> below, Real step, Real3& position, Motion& end) {
  constexpr float kRockingPerS = 20;
  FleetBlock& b = s.block;
  const Real4 floor = s.get(b.floor_W);
  const Real3 normal = {floor.x, floor.y, floor.z};
  const Real3 before = s.get(b.position_W);
  const Real4 q = s.get(b.q_WB);
  const Real4 half_rotated = turning(conjugate(q), normal);
  const Real4 normal_B = q.w * half_rotated + turning(half_rotated, {q.x, q.y, q.z});
  const Real3 rate = {all(-kRockingPerS) * normal_B.y, all(kRockingPerS) * normal_B.x, all(0)};

  const Real speed = hn::IfThenElseZero(below, hn::Sqrt(dot(end.velocity_W, end.velocity_W)));
  s.put(b.impact_m_s, hn::Max(s.get(b.impact_m_s), speed));
  const Real stands = hn::IfThenElseZero(below, all(1));
  const Real flies = all(1) - stands;
  const Real gap = hn::IfThenElseZero(below, dot(normal, before) - floor.w);
  position = flies * position + stands * (before - gap * normal);
  end = {flies * end.velocity_W, flies * end.q_WB + stands * (q + (all(0.5F) * step) * turning(q, rate)),
         flies * end.rate_B + stands * rate};
}

template <int kRotors>
HWY_INLINE void step_slice(const FleetLayout& layout, const Slice& s, Real step) {
  FleetBlock& b = s.block;
  const Real half = all(0.5F) * step;

  // Motor lag is linear, so the rotors' speeds at the start, middle and end of the step are known at once.
  const Real decay_up = decay(half * s.get(b.spin_up_per_s));
  const Real decay_down = decay(half * s.get(b.spin_down_per_s));
  RotorSums first{};
  RotorSums middle{};
  RotorSums last{};
  const int rotors = kRotors > 0 ? kRotors : layout.rotors;
  HWY_UNROLL(4)
  for (int i = 0; i < rotors; ++i) {
    const Real speed = s.get(b.rotor_speed[i]);
    const Real command = s.get(b.rotor_command[i]);
    const Real kept = hn::IfThenElse(command > speed, decay_up, decay_down);
    const Real excess = (speed - command) * kept;
    // A stopping rotor would otherwise reach denormal speeds, which are slow.
    const Real final_speed = hn::Max(command + excess * kept, all(1e-6F));
    first.add(layout.motors[i], speed);
    middle.add(layout.motors[i], command + excess);
    last.add(layout.motors[i], final_speed);
    s.put(b.rotor_speed[i], final_speed);
  }

  const Real rotor_momentum = s.get(b.rotor_momentum_rad_s[2]);
  Motion start = {s.get(b.velocity_W), s.get(b.q_WB), s.get(b.rate_B)};
  start.rate_B.z = start.rate_B.z + rotor_momentum * first.spin;
  const Real sixth = step * all(1.F / 6);
  const Real third = sixth + sixth;

  const Motion k1 = slope_of(s, start, first);
  const Motion k2 = slope_of(s, moved(start, k1, half), middle);
  const Motion k3 = slope_of(s, moved(start, k2, half), middle);
  const Motion k4 = slope_of(s, moved(start, k3, step), last);
  Motion end = moved(moved(moved(moved(start, k1, sixth), k2, third), k3, third), k4, sixth);
  end.rate_B.z = end.rate_B.z - rotor_momentum * last.spin;
  Real3 position = s.get(b.position_W) +
                   step * (start.velocity_W + sixth * (k1.velocity_W + k2.velocity_W + k3.velocity_W));

  const Real4 floor = s.get(b.floor_W);
  const auto below = dot({floor.x, floor.y, floor.z}, position) < floor.w;
  if (HWY_UNLIKELY(!hn::AllFalse(Tag(), below))) stand(s, below, step, position, end);

  // The quaternion is nearly of unit length, so one Newton step normalises it.
  const Real4& q = end.q_WB;
  s.put(b.q_WB, (all(1.5F) - all(0.5F) * (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)) * q);
  s.put(b.position_W, position);
  s.put(b.velocity_W, end.velocity_W);
  s.put(b.rate_B, end.rate_B);
  s.put(b.on_floor, hn::IfThenElseZero(below, all(1)));
}

}  // namespace

void step_all(const FleetLayout& shared, FleetBlock* blocks, int count, float step_s) {
  const FleetLayout layout = shared;  // A copy cannot alias the blocks.
  for (int vehicle = 0; vehicle < count; vehicle += kWidth) {
    if (layout.rotors == 4) {
      step_slice<4>(layout, slice_at(blocks, vehicle), all(step_s));
    } else {
      step_slice<0>(layout, slice_at(blocks, vehicle), all(step_s));
    }
  }
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(step_all);

void step_dynamics(const FleetLayout& layout, FleetBlock* blocks, int count, float step_s) {
  HWY_DYNAMIC_DISPATCH(step_all)(layout, blocks, count, step_s);
}

}  // namespace whimbrel
#endif
