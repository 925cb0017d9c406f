#pragma once

#include <array>

#include "whimbrel/sim/airframe.h"

namespace whimbrel {

constexpr int kBlockLanes = 16;

// Sixteen vehicles, laid out so that one load fetches the same quantity for each SIMD lane.
struct alignas(64) FleetBlock {
  using Lanes = std::array<float, kBlockLanes>;
  template <size_t kCount>
  using Several = std::array<Lanes, kCount>;

  Several<3> position_W;
  Several<3> velocity_W;
  Several<4> q_WB;  // In the order x, y, z, w.
  Several<3> rate_B;
  Lanes on_floor;    // 1 or 0.
  Lanes impact_m_s;  // The highest speed at which it has met the floor since it was placed.
  Several<3> wind_W;
  Several<4> floor_W;  // The centre of mass keeps normal . position >= offset.

  // The airframe, for rotor speeds that are shares of the top speed.
  Lanes thrust_m_s2;  // Of one rotor.
  Several<3> torque_rad_s2;
  Several<3> euler_coupling;  // (Iyy - Izz) / Ixx, and so on in turn.
  Several<3> rotor_momentum_rad_s;
  Lanes rotor_drag_per_s;
  Lanes side_drag_per_m;
  Lanes top_drag_per_m;
  Lanes spin_up_per_s;
  Lanes spin_down_per_s;

  Several<kMaxRotors> rotor_speed;
  Several<kMaxRotors> rotor_command;

  // The attitude controller.
  Several<4> target_q_WB;
  Lanes target_thrust_over_weight;
  Lanes attitude_gain_per_s;
  Several<2> earlier_rate_B;
};

// What all the vehicles of a fleet share.
struct FleetLayout {
  struct Motor {
    float x_m;
    float y_m;
    float spin;
    // Its squared speed per unit of thrust over weight and of angular acceleration about x, y and z.
    std::array<float, 4> mix;
  };
  int rotors = 0;
  std::array<Motor, kMaxRotors> motors{};
  float lag_s = 0;
};

}  // namespace whimbrel
