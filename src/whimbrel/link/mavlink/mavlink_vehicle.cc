#include "whimbrel/link/mavlink/mavlink_vehicle.h"

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/link/mavlink/set_points.h"

namespace whimbrel::mavlink {
namespace {

constexpr double kStep_s = 0.01;
constexpr double kWaitForVehicle_s = 10;
constexpr double kWaitForSimulatedBoot_s = 300;  // Simulated time races ahead of a start-up script.
constexpr double kSilence_s = 1.5;
constexpr double kNoHeartbeat_s = 7.5;
constexpr double kModePeriod_s = 0.1;
constexpr double kStreamPeriod_s = 0.05;
constexpr double kCommandLife_s = 0.5;
constexpr double kLongestHold_s = 3;

}  // namespace

std::unique_ptr<Vehicle> connect(std::unique_ptr<Port> port, const LinkOptions& options) {
  return std::make_unique<MavlinkVehicle>(std::move(port), options);
}

MavlinkVehicle::MavlinkVehicle(std::unique_ptr<Port> port, const LinkOptions& options)
    : options_(options), session_(std::move(port), options) {
  if (!options_.simulation) {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        session_.port().wait(kStep_s);
        const Lock lock(mutex_);
        update();
        updated_.notify_all();
      }
    });
  }
  Lock lock(mutex_);
  const double patience_s = options_.boots_now ? kWaitForSimulatedBoot_s : kWaitForVehicle_s;
  if (!await(lock, patience_s, [&] { return session_.vehicle().has_value(); })) {
    throw JobError("no vehicle on {} after {} s: {}", options_.name, patience_s, session_.why_no_vehicle());
  }
  connected_s_ = MavlinkVehicle::now_s();
}

// ArduPilot would fly on at the last velocity for three seconds.
MavlinkVehicle::~MavlinkVehicle() {
  const Lock lock(mutex_);
  if (!command_) return;
  set(VelocityCommand());
  command_.reset();
}

double MavlinkVehicle::now_s() const {
  if (options_.simulation) return options_.simulation->truth().time_s;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void MavlinkVehicle::wait_until(double time_s) {
  if (!lockstep()) return std::this_thread::sleep_until(started_ + std::chrono::duration<double>(time_s));
  Lock lock(mutex_);
  await(lock, time_s - now_s(), [] { return false; });
}

bool MavlinkVehicle::await(Lock& lock, double timeout_s, const Condition& condition) {
  const double deadline_s = MavlinkVehicle::now_s() + timeout_s;
  while (!condition()) {
    const double time_s = MavlinkVehicle::now_s();
    if (time_s >= deadline_s - 1e-6) return false;
    if (options_.simulation) {
      options_.simulation->advance_to(std::min(time_s + kStep_s, deadline_s));
      update();
    } else {
      updated_.wait(lock);
    }
  }
  return true;
}

void MavlinkVehicle::update() {
  session_.update(MavlinkVehicle::now_s());
  if (!session_.vehicle()) return;
  if (!origin_W_ && vehicle().estimate()) place_origin();
  watch_link();
  watch_mode();
  if (MavlinkVehicle::now_s() >= streamed_s_ + kStreamPeriod_s) stream();
}

// A vehicle that is already flying keeps the autopilot's own height, which starts from the ground.
void MavlinkVehicle::place_origin() {
  origin_W_ = options_.start_W - vehicle().estimate()->X_WB.position;
  if (vehicle().airborne()) origin_W_->z() = options_.start_W.z();
}

// A lost link counts as back only with a heartbeat, which tells whether the mode is still ours.
void MavlinkVehicle::watch_link() {
  const double time_s = MavlinkVehicle::now_s();
  const bool streaming = in_control_;  // Until then, heartbeats may be all that there is.
  if (time_s > vehicle().heartbeat_s + kNoHeartbeat_s ||
      (streaming && time_s > vehicle().heard_s + kSilence_s)) {
    lost_s_ = time_s;
  } else if (lost_s_ && vehicle().heartbeat_s > *lost_s_) {
    lost_s_.reset();
  }
}

void MavlinkVehicle::watch_mode() {
  if (!in_control_ || let_go_) return;
  const bool disarmed = was_armed_ && !vehicle().armed;
  was_armed_ |= vehicle().armed;
  if (landing_ && disarmed) return;
  // PX4 cannot be told to send its heartbeat faster, but it sends one on request.
  if (&firmware() == &kPx4 &&
      vehicle().heard_s > std::max(vehicle().heartbeat_s, mode_asked_s_) + kModePeriod_s) {
    mode_asked_s_ = vehicle().heard_s;
    session_.command(MAV_CMD_REQUEST_MESSAGE, {MAVLINK_MSG_ID_HEARTBEAT});
  }
  land_mode_seen_ |= landing_ && vehicle().mode == firmware().land_mode;
  if (land_mode_seen_) command_.reset();
  const uint32_t ours = land_mode_seen_ ? firmware().land_mode : firmware().guided_mode;
  if (vehicle().mode == ours && !disarmed && !vehicle().rebooted) return;
  let_go_ = true;
  command_.reset();
  log_warning(fmt::format("letting go: {} {}", firmware().name,
                          vehicle().rebooted ? "has restarted"
                          : disarmed         ? "has disarmed"
                                             : "has changed to " + firmware().mode_name(vehicle().mode)));
}

Observation MavlinkVehicle::observe() {
  const Lock lock(mutex_);
  Observation observation{.time_s = now_s(),
                          .estimate = vehicle().estimate(),
                          .range_down = vehicle().range_down(),
                          .range_forward = vehicle().range_forward(),
                          .battery_fraction = vehicle().battery_fraction,
                          .airborne = vehicle().airborne(),
                          .control = let_go_   ? Control::kPilot
                                     : lost_s_ ? Control::kLinkLost
                                               : Control::kOurs};
  if (observation.estimate) observation.estimate->X_WB.position += *origin_W_;
  if (observation.range_down) observation.range_down->X_WB.position += *origin_W_;
  if (observation.range_forward) observation.range_forward->X_WB.position += *origin_W_;
  return observation;
}

void MavlinkVehicle::send(const Command& command) {
  const Lock lock(mutex_);
  if (!in_control_ || let_go_ || landing_) return;
  check_command(vehicle(), command);
  set(command);
}

void MavlinkVehicle::set(const Command& command) {
  command_ = command;
  commanded_s_ = MavlinkVehicle::now_s();
  if (auto* velocity = std::get_if<VelocityCommand>(&*command_)) {
    velocity->yaw_rad = yaw_rad_ = velocity->yaw_rad.value_or(yaw_rad_);
  } else {
    yaw_rad_ = yaw_of(std::get<AttitudeCommand>(command).q_WB.normalized());
  }
  stream();
}

void MavlinkVehicle::stream() {
  streamed_s_ = MavlinkVehicle::now_s();
  if (streamed_s_ > commanded_s_ + kCommandLife_s + kLongestHold_s) command_.reset();
  if (!command_) return;
  if (streamed_s_ > commanded_s_ + kCommandLife_s) command_ = VelocityCommand{.yaw_rad = yaw_rad_};
  const auto* velocity = std::get_if<VelocityCommand>(&*command_);
  if (&firmware() == &kPx4 || vehicle().airborne() || velocity == nullptr || velocity->velocity_W.z() <= 0) {
    return send_set_point(session_, *command_);
  }
  // On the ground ArduPilot ignores velocities. It takes off by itself, and the next set-point takes over.
  if (streamed_s_ < lift_off_asked_s_ + 1) return;
  lift_off_asked_s_ = streamed_s_;
  session_.command(MAV_CMD_NAV_TAKEOFF, {0, 0, 0, 0, 0, 0, 1});
}

void MavlinkVehicle::announce(const std::string& text) {
  const Lock lock(mutex_);
  session_.announce(text);
}

}  // namespace whimbrel::mavlink
