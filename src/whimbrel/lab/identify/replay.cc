#include "whimbrel/lab/identify/replay.h"

#include <algorithm>
#include <array>

namespace whimbrel::identify {
namespace {

constexpr double kHorizonS = 0.5;
constexpr double kLongestStepS = 0.1;

// A fresh battery turns the rotors faster than the file's top speed, at which the fleet would stop them.
constexpr double kHeadroom = 2;

Airframe for_replay(Airframe airframe, bool turns) {
  airframe.top_speed_rad_s *= kHeadroom;
  if (!turns) airframe.inertia_kg_m2 *= 1e6;
  return airframe;
}

void drive(Fleet& fleet, int vehicle, const ThrottleCurve& curve, const Sample& sample, bool at_once) {
  std::array<double, kMaxRotors> all{};
  const std::span<double> speeds = std::span(all).first(sample.drives.size());
  const double vigour = curve.vigour(sample.volts, sample.running_s) / kHeadroom;
  std::ranges::transform(sample.drives, speeds.begin(),
                         [&](double one) { return vigour * curve.speed(one); });
  at_once ? fleet.spin_rotors(vehicle, speeds) : fleet.command_rotors(vehicle, speeds);
}

double step_before(const FlightLog& log, size_t i) {
  return i == 0 ? kLongestStepS : std::min(log.samples[i].time_s - log.samples[i - 1].time_s, kLongestStepS);
}

}  // namespace

std::vector<Eigen::Matrix3Xd> predict_specific_force(std::span<const Airframe> airframes,
                                                     const FlightLog& log) {
  Fleet fleet(airframes.front(), static_cast<int>(airframes.size()));
  for (int lane = 0; lane < fleet.size(); ++lane) fleet.vary(lane, for_replay(airframes[lane], false));
  std::vector<Eigen::Matrix3Xd> forces(airframes.size(), Eigen::Matrix3Xd(3, log.samples.size()));
  for (size_t i = 0; i < log.samples.size(); ++i) {
    const BodyState& state = log.samples[i].state;
    // The vehicle is held still and the air moves, so that single precision keeps all of the small change.
    for (int lane = 0; lane < fleet.size(); ++lane) {
      fleet.place(lane, {state.X_WB});
      fleet.set_wind(lane, -state.velocity_W);
      drive(fleet, lane, airframes[lane].throttle, log.samples[i], i == 0);
    }
    const double step_s = step_before(log, i);
    fleet.step(step_s);
    for (int lane = 0; lane < fleet.size(); ++lane) {
      forces[lane].col(static_cast<int>(i)) =
          state.X_WB.rotation.conjugate() * (fleet.state(lane).velocity_W / step_s + Vec3(0, 0, kGravity));
    }
  }
  return forces;
}

void add_open_loop_errors(const Airframe& airframe, const FlightLog& log, OpenLoopErrors& errors) {
  constexpr int kGuided = 0;
  constexpr int kFree = 1;
  Fleet fleet(airframe, 2);
  fleet.vary(kGuided, for_replay(airframe, false));
  fleet.vary(kFree, for_replay(airframe, true));
  const Sample* start = nullptr;
  for (size_t i = 0; i < log.samples.size(); ++i) {
    const Sample& sample = log.samples[i];
    const BodyState guided = fleet.state(kGuided);
    fleet.place(kGuided, {{guided.X_WB.position, sample.state.X_WB.rotation}, guided.velocity_W});
    for (const int lane : {kGuided, kFree}) drive(fleet, lane, airframe.throttle, sample, i == 0);
    fleet.step(step_before(log, i));
    if (start != nullptr && sample.in_flight) {
      const double elapsed_s = sample.time_s - start->time_s;
      if (elapsed_s < kHorizonS - 1e-3) continue;
      const Vec3 moved_W = sample.state.X_WB.position - start->state.X_WB.position;
      errors.with_measured_attitude_m.push_back((fleet.state(kGuided).X_WB.position - moved_W).norm());
      errors.from_motors_alone_m.push_back((fleet.state(kFree).X_WB.position - moved_W).norm());
      errors.at_constant_velocity_m.push_back((elapsed_s * start->state.velocity_W - moved_W).norm());
    }
    start = sample.in_flight ? &sample : nullptr;
    BodyState state = sample.state;
    state.X_WB.position.setZero();
    for (const int lane : {kGuided, kFree}) fleet.place(lane, state);
  }
}

}  // namespace whimbrel::identify
