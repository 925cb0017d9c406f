#include "whimbrel/sim/sim_vehicle.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/sim/sonar.h"

namespace whimbrel {
namespace {

constexpr double kStepS = 0.005;
constexpr int kStepsPerEstimate = 2;
constexpr double kEstimateStepS = kStepsPerEstimate * kStepS;
constexpr int kStepsPerPing = 20;
constexpr double kUsualRangeM = 40;
constexpr double kLaunchClimbMS = 2;
constexpr double kTouchdownMS = 0.5;

bool is_finite(const VelocityCommand& command) {
  return command.velocity_W.allFinite() && std::isfinite(command.yaw_rad.value_or(0));
}
bool is_finite(const AttitudeCommand& command) {
  return std::isnormal(command.q_WB.norm()) && std::isfinite(command.thrust_over_weight);
}
bool is_finite(const MotorCommand& command) {
  return std::ranges::all_of(command.speeds, [](double speed) { return std::isfinite(speed); });
}

double range_of(const SimOptions& options) {
  const double own_m = options.airframe.rangefinder_m;
  if (!options.rangefinder.value_or(own_m > 0)) return 0;
  return own_m > 0 ? own_m : kUsualRangeM;
}

}  // namespace

SimVehicle::SimVehicle(std::shared_ptr<const Scene> scene, const Pose& start, const SimOptions& options,
                       Random random)
    : random_(random),
      body_(std::move(scene), start, options.airframe, options.wind, random.fork("wind")),
      autopilot_(options.airframe, options.autopilot),
      estimator_(options.noise, random.fork("estimate")),
      range_random_(random.fork("range")),
      range_noise_m_(options.noise.range_m),
      max_range_m_(range_of(options)),
      has_sonar_(options.range_forward),
      mode_(body_.on_ground() ? Mode::kDisarmed : Mode::kCommanded),
      estimate_(estimator_.estimate(0, body_.state())),
      target_{body_.state().X_WB.rotation, body_.thrust_over_weight()} {
  autopilot_.reset(estimate_, target_);
  refit(options);
}

void SimVehicle::refit(const SimOptions& options) {
  lidar_.reset();
  camera_.reset();
  if (options.lidar) lidar_.emplace(options.lidar_options, random_.fork("lidar"));
  if (options.camera) {
    camera_.emplace(
        MountedCamera::Options{*options.camera, options.X_BC, options.frames_per_s, options.camera_delay_s,
                               options.light, options.blank_camera, options.depth_camera},
        random_.fork("camera"));
    camera_->expose(body_, estimate_.X_WB);
  }
}

void SimVehicle::wait_until(double time_s) {
  while (static_cast<double>(steps_ + 1) * kStepS <= time_s + 1e-9) step();
  now_s_ = std::max({now_s_, time_s, body_.time_s()});
}

void SimVehicle::step() {
  if (steps_++ % kStepsPerEstimate == 0) steer();
  const auto* motors = std::get_if<MotorCommand>(&command_);
  if (mode_ == Mode::kDisarmed) {
    constexpr std::array<double, kMaxRotors> kStopped{};
    body_.step(kStepS, std::span(kStopped).first(body_.airframe().rotors.size()));
  } else if (motors != nullptr) {
    body_.step(kStepS, motors->speeds);
  } else {
    body_.step(kStepS, {estimator_.true_attitude(target_.q_WB), target_.thrust_over_weight});
  }
  if (steps_ % kStepsPerEstimate == 0) {
    estimator_.advance(kEstimateStepS);
    estimator_.reckon(kEstimateStepS, body_.state(), !body_.on_ground());
  }
  estimate_ = estimator_.estimate(body_.time_s(), body_.state());
  if (camera_) camera_->expose(body_, estimate_.X_WB);
  if (lidar_) lidar_->follow(body_.time_s(), body_.state().X_WB, estimate_.X_WB);
  if (has_sonar_ && steps_ % kStepsPerPing == 1) {
    const Random noise = range_random_.fork("ping", steps_);
    ping_ = {body_.time_s(), ping_forward(body_.scene(), body_.state().X_WB, range_noise_m_, noise),
             kSonarRangeM, estimate_.X_WB};
  }
}

void SimVehicle::steer() {
  if (body_.collision() || (mode_ == Mode::kLanding && body_.on_ground())) mode_ = Mode::kDisarmed;
  if (mode_ == Mode::kLanding) command_ = descent();
  const auto* velocity = std::get_if<VelocityCommand>(&command_);
  if (velocity == nullptr) return;
  // Nothing winds up while it stands, and it stays down until it is told to climb.
  if (body_.on_ground()) {
    const bool stays = velocity->velocity_W.z() <= 0;
    if (stays || target_.thrust_over_weight < 0.5) autopilot_.reset(estimate_, {});
    if (stays) {
      target_ = {estimate_.X_WB.rotation, 0};
      return;
    }
  }
  target_ = autopilot_.update(estimate_, *velocity, kEstimateStepS);
}

// It slows down near the surface as an autopilot would, going by its rangefinder or its known ground height.
VelocityCommand SimVehicle::descent() const {
  const auto below = body_.scene().cast(body_.state().X_WB.position, -Vec3::UnitZ(), 10);
  return {Vec3(0, 0, -std::clamp(0.5 * (below ? below->distance_m : 10), kTouchdownMS, 3.0))};
}

Observation SimVehicle::observe() {
  Observation observation{.time_s = now_s_, .estimate = estimate_, .range_forward = ping_};
  observation.airborne = !body_.on_ground() && !body_.collision();
  if (camera_) observation.frame = camera_->newest(body_);
  if (lidar_) observation.scan = lidar_->newest(body_.scene());
  if (max_range_m_ > 0) {
    const double noise_m = range_random_.fork("reading", steps_).normal(0, range_noise_m_);
    const double distance_m = std::max(0.0, body_.range_down_m(max_range_m_) + noise_m);
    observation.range_down = {body_.time_s(), distance_m, max_range_m_, estimate_.X_WB};
  }
  return observation;
}

void SimVehicle::launch(double height_m) {
  if (body_.collision()) return;
  mode_ = Mode::kCommanded;
  send(VelocityCommand{});
  if (!body_.on_ground() || height_m <= 0) return;
  const double goal_z_m = estimate_.X_WB.position.z() + height_m;
  const double deadline_s = now_s_ + 20 + height_m;
  while (!body_.collision() && (body_.on_ground() || estimate_.X_WB.position.z() < goal_z_m - 0.1)) {
    if (now_s_ > deadline_s) throw JobError("the simulated vehicle could not climb to {} m", height_m);
    const double left_m = goal_z_m - estimate_.X_WB.position.z();
    send(VelocityCommand{Vec3(0, 0, std::clamp(2 * left_m, 0.3, kLaunchClimbMS))});
    wait_until(now_s_ + kEstimateStepS);
  }
  send(VelocityCommand{});
}

// Like a real autopilot, it holds its position when a command makes no sense.
void SimVehicle::send(const Command& command) {
  if (mode_ != Mode::kCommanded) return;
  const bool had_velocity = std::holds_alternative<VelocityCommand>(command_);
  command_ = std::visit([](const auto& one) { return is_finite(one) ? Command(one) : Command(); }, command);
  if (const auto* attitude = std::get_if<AttitudeCommand>(&command_)) {
    target_ = {attitude->q_WB.normalized(), attitude->thrust_over_weight};
  } else if (!had_velocity) {
    autopilot_.reset(estimate_, {});
  }
}

void SimVehicle::land() {
  send(VelocityCommand{});
  if (armed()) mode_ = Mode::kLanding;
}

}  // namespace whimbrel
