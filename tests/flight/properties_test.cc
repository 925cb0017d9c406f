#include "support/property.h"
#include "whimbrel/flight/supervisor.h"

namespace whimbrel {
namespace {

constexpr double kSlack = 1e-6;

Envelope any_envelope() {
  return {.simulated = any_integer(0, 1) == 1,
          .speed_m_s = any_number(0.1, 15),
          .climb_m_s = any_number(0.1, 5),
          .descent_m_s = any_number(0.1, 5),
          .tilt_rad = any_number(0.1, 1),
          .ceiling_z_m = any_number(2, 12),
          .floor_z_m = any_number(-12, -1),
          .distance_m = any_number(2, 15),
          .duration_s = 100};
}

Command any_command() {
  const auto wild = [] { return any_integer(0, 1) == 0 ? any_number(-30, 30) : any_wild_number(30); };
  switch (any_integer(0, 4)) {
    case 0:
      return MotorCommand{{wild(), wild(), wild(), wild()}};
    case 1:
      return AttitudeCommand{any_rotation(), wild()};
    case 2:
      return AttitudeCommand{Quat(any_wild_number(1), any_number(-1, 1), any_number(-1, 1), 0), wild()};
    default:
      return VelocityCommand{{wild(), wild(), wild()}, wild()};
  }
}

void check_velocity(const VelocityCommand& sent, const Envelope& envelope, const Vec3& p_W) {
  const Vec3& v_W = sent.velocity_W;
  RC_ASSERT(std::isfinite(sent.yaw_rad.value_or(0)));
  RC_ASSERT(v_W.head<2>().norm() <= envelope.speed_m_s + kSlack);
  RC_ASSERT(v_W.z() <= envelope.climb_m_s + kSlack && -v_W.z() <= envelope.descent_m_s + kSlack);
  // A second of it leads no further out, but for the creep that counts as standing still.
  constexpr double kCreep_m = 0.05 + kSlack;
  const Vec3 next_W = p_W + v_W;
  RC_ASSERT(next_W.z() <= std::max(envelope.ceiling_z_m, p_W.z()) + kCreep_m);
  RC_ASSERT(next_W.z() >= std::min(*envelope.floor_z_m, p_W.z()) - kCreep_m);
  RC_ASSERT(next_W.head<2>().norm() <= std::max(envelope.distance_m, p_W.head<2>().norm()) + kCreep_m);
}

RC_GTEST_PROP(AnyCommand, LeavesTheSupervisorWithinTheLimits, ()) {
  const Envelope envelope = any_envelope();
  for (int flight = 0; flight < 10; ++flight) {
    Supervisor supervisor(envelope, {}, 0);
    Observation seen{.estimate = Estimate{.X_WB = {any_vector(6)}}, .airborne = true};
    supervisor.admit(seen);
    supervisor.accept({.command = any_command()}, 0);
    const Command sent = supervisor.judge(seen).command;
    if (const auto* velocity = std::get_if<VelocityCommand>(&sent)) {
      check_velocity(*velocity, envelope, seen.estimate->X_WB.position);
    } else if (const auto* attitude = std::get_if<AttitudeCommand>(&sent)) {
      RC_ASSERT(std::abs(attitude->q_WB.norm() - 1) < kSlack);
      RC_ASSERT(tilt_of(attitude->q_WB) <= envelope.tilt_rad + kSlack);
      RC_ASSERT(attitude->thrust_over_weight > 0 && attitude->thrust_over_weight <= 4);
    } else {
      RC_ASSERT(envelope.simulated);
      for (const double speed : std::get<MotorCommand>(sent).speeds) RC_ASSERT(speed >= 0 && speed <= 1);
    }
  }
}

RC_GTEST_PROP(AnyCommand, IsNeverSentOnceThePilotHasTakenOver, ()) {
  Supervisor supervisor(any_envelope(), {}, 0);
  bool taken_over = false;
  for (int tick = 0; tick < 20; ++tick) {
    const double time_s = 0.1 * tick;
    Observation seen{.time_s = time_s,
                     .estimate = Estimate{time_s, {{any_wild_number(20), 0, 0}}},
                     .battery_fraction = any_wild_number(1),
                     .control = static_cast<Control>(any_integer(0, 9) == 0 ? any_integer(1, 2) : 0)};
    taken_over |= seen.control == Control::kPilot;
    if (supervisor.admit(seen)) supervisor.accept({.command = any_command()}, time_s);
    RC_ASSERT((supervisor.judge(seen).action == Verdict::Action::kLetGo) == taken_over);
  }
}

}  // namespace
}  // namespace whimbrel
