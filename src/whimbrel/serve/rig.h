#pragma once

#include <atomic>
#include <chrono>

#include "whimbrel/link/mavlink/simulation.h"
#include "whimbrel/link/sitl/process.h"
#include "whimbrel/sim/sim_vehicle.h"

namespace whimbrel {

struct RigOptions {
  sitl::Autopilot autopilot = sitl::Autopilot::kArduPilot;
  std::string host = "127.0.0.1";
  int port = 0;  // For the physics. Zero takes a free one, which only an autopilot started here can know.

  fs::path program;      // The autopilot to start. If empty, someone else starts it.
  int mavlink_port = 0;  // Where that program sends its MAVLink.

  std::optional<double> speedup;  // The most simulated seconds in a real one; may be infinite. Empty leaves
                                  // the pace to ArduPilot, and runs PX4 in real time.
  const std::atomic<bool>* interrupted = nullptr;  // Once set, time stands still.
};

// Our simulator with a real autopilot in place of the built-in one.
class Rig : public mavlink::Simulation {
 public:
  // The vehicle stands on the surface below `start`. Of `sim`, the autopilot and sensor noise are not used.
  Rig(const std::shared_ptr<const Scene>& scene, const Pose& start, SimOptions sim, Random random,
      RigOptions options);

  void advance_to(double time_s) override;
  mavlink::Truth truth() const override;
  void start_camera(const Pinhole& lens, double frames_per_s) override;
  std::optional<Picture> take() override;

  const Body& body() const { return body_; }
  const sitl::Setup& setup() const { return setup_; }

  // Simulated over real time, from the autopilot's first step to its latest.
  double real_time_factor() const;

 private:
  using Clock = std::chrono::steady_clock;

  void step(const sitl::Step& order);
  void pace(double simulated_s);

  SimOptions sim_;
  RigOptions options_;
  Random random_;
  sitl::Setup setup_;
  Body body_;
  Vec3 home_W_;
  std::unique_ptr<sitl::BackEnd> back_end_;
  std::optional<sitl::Process> process_;

  std::optional<MountedCamera> camera_;
  double taken_s_ = -1;
  double range_m_ = 0;
  double next_range_s_ = 0;
  std::optional<Clock::time_point> first_step_;
  Clock::time_point last_step_;
  Clock::time_point due_;
};

}  // namespace whimbrel
