#include "whimbrel/serve/rig.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr double kPoll_s = 0.1;
constexpr double kLongestSilence_s = 60;
constexpr double kRangePeriod_s = 0.02;

sitl::Setup setup_for(sitl::Autopilot autopilot, const SimOptions& sim) {
  const Airframe& airframe = sim.airframe;
  const auto is = [&](size_t index, int forward, int left, int spin) {
    const Rotor& rotor = airframe.rotors[index];
    return rotor.position_B.x() * forward > 0 && rotor.position_B.y() * left > 0 && rotor.spin == spin;
  };
  if (airframe.rotors.size() != 4 || !is(0, 1, -1, 1) || !is(1, -1, 1, 1) || !is(2, 1, 1, -1) ||
      !is(3, -1, -1, -1)) {
    throw InputError(
        "{}: the autopilots are served a quad X; list four rotors in this order: front right and "
        "back left (anticlockwise), front left and back right (clockwise)",
        airframe.name);
  }
  return {autopilot, 1 / airframe.top_thrust_over_weight(),
          sim.rangefinder.value_or(true) ? airframe.rangefinder_m : 0};
}

Pose standing_below(const Scene& scene, Pose start) {
  // A start on the ground may lie a little under it.
  auto ground = scene.cast(start.position + Vec3(0, 0, 0.3), -Vec3::UnitZ(), 1e4);
  if (!ground) ground = scene.top_at(start.position.head<2>());
  if (!ground) {
    throw InputError("there is no ground at {},{} for the autopilot to start on; choose another --start",
                     start.position.x(), start.position.y());
  }
  start.position = ground->point_W;
  return start;
}

// PX4 takes its port from an instance number, with a lock file that even other network namespaces share.
std::unique_ptr<mavlink::Port> listen_for_px4(const RigOptions& options) {
  return mavlink::listen_tcp(options.host, options.port != 0 ? options.port : 4570 + ::getpid() % 240);
}

}  // namespace

Rig::Rig(const std::shared_ptr<const Scene>& scene, const Pose& start, SimOptions sim, Random random,
         RigOptions options)
    : sim_(std::move(sim)),
      options_(std::move(options)),
      random_(random),
      setup_(setup_for(options_.autopilot, sim_)),
      body_(scene, standing_below(*scene, start), sim_.airframe, sim_.wind, random.fork("body")),
      home_W_(body_.state().X_WB.position) {
  const bool px4 = options_.autopilot == sitl::Autopilot::kPx4;
  if (!options_.speedup && (px4 || !options_.program.empty())) options_.speedup = 1;
  auto port = px4 ? listen_for_px4(options_) : mavlink::listen_udp(options_.host, options_.port);
  if (!options_.program.empty()) {
    process_.emplace(options_.program, setup_,
                     sitl::Process::Ports{port->local_port(), options_.mavlink_port});
  }
  back_end_ = px4 ? sitl::make_px4_back_end(std::move(port), random.fork("sensors"))
                  : sitl::make_ardupilot_back_end(std::move(port), !options_.speedup);
}

void Rig::advance_to(double time_s) {
  const double start_s = body_.time_s();
  double silent_s = 0;
  while (body_.time_s() < time_s - 1e-6 && (options_.interrupted == nullptr || !*options_.interrupted)) {
    if (const auto order = back_end_->next_step(kPoll_s)) {
      step(*order);
      silent_s = 0;
    } else if (process_) {
      process_->check_running();
      silent_s += kPoll_s;
      if (silent_s > kLongestSilence_s) {
        throw JobError("{} has asked for no physics in {} s; is it a software-in-the-loop build?",
                       options_.program.string(), kLongestSilence_s);
      }
    }
  }
  if (options_.speedup) pace(body_.time_s() - start_s);
}

void Rig::step(const sitl::Step& order) {
  last_step_ = Clock::now();
  if (!first_step_) first_step_ = last_step_;
  std::array<double, 4> speeds{};
  std::ranges::transform(order.thrusts, speeds.begin(), [](double thrust) { return std::sqrt(thrust); });
  const int parts = static_cast<int>(std::ceil(order.duration_s / 0.005));
  for (int part = 0; part < parts; ++part) body_.step(order.duration_s / parts, speeds);
  if (setup_.max_range_m > 0 && body_.time_s() >= next_range_s_) {
    range_m_ = body_.range_down_m(setup_.max_range_m);
    next_range_s_ = body_.time_s() + kRangePeriod_s;
  }
  const BodyState& state = body_.state();
  back_end_->answer({body_.time_s(),
                     {state.X_WB.position - home_W_, state.X_WB.rotation},
                     state.velocity_W,
                     state.angular_velocity_B,
                     body_.specific_force_B(),
                     range_m_,
                     setup_.max_range_m});
  if (camera_) camera_->expose(body_, state.X_WB);
}

// Time lost to a pause is not made up.
void Rig::pace(double simulated_s) {
  const std::chrono::duration<double> real(simulated_s / *options_.speedup);
  due_ = std::max(due_ + duration_cast<Clock::duration>(real), Clock::now() - std::chrono::milliseconds(100));
  std::this_thread::sleep_until(due_);
}

mavlink::Truth Rig::truth() const {
  mavlink::Truth truth{body_.time_s(), body_.state().X_WB, body_.state().velocity_W};
  if (const auto& collision = body_.collision()) {
    truth.collided_with = body_.scene().world().objects[collision->object].name;
  }
  return truth;
}

void Rig::start_camera(const Pinhole& lens, double frames_per_s) {
  CameraOptions camera = sim_.camera.value_or(CameraOptions());
  camera.lens = lens;
  camera_.emplace(MountedCamera::Options{camera, sim_.X_BC, frames_per_s, sim_.camera_delay_s, sim_.light,
                                         sim_.blank_camera, sim_.depth_camera},
                  random_.fork("camera"));
}

// The picture leaves its true pose behind; the flight pairs it with the autopilot's estimate.
std::optional<Picture> Rig::take() {
  const auto frame = camera_ ? camera_->newest(body_) : std::nullopt;
  if (!frame || std::exchange(taken_s_, frame->time_s) == frame->time_s) return {};
  return Picture{frame->rgb, Clock::now(), frame->time_s, frame->lens, sim_.X_BC, frame->depth_m};
}

double Rig::real_time_factor() const {
  if (!first_step_ || last_step_ == *first_step_) return 0;
  return body_.time_s() / std::chrono::duration<double>(last_step_ - *first_step_).count();
}

}  // namespace whimbrel
