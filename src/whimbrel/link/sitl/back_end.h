#pragma once

#include <array>
#include <memory>
#include <optional>

#include "whimbrel/core/frames.h"
#include "whimbrel/core/random.h"
#include "whimbrel/link/mavlink/port.h"

namespace whimbrel::sitl {

enum class Autopilot { kArduPilot, kPx4 };

// What flawless sensors would read.
struct Readings {
  double time_s = 0;
  Pose X_WB;  // From where the vehicle started, which is the autopilot's home.
  Vec3 velocity_W = Vec3::Zero();
  Vec3 angular_velocity_B = Vec3::Zero();
  Vec3 specific_force_B = Vec3::Zero();
  double range_m = 0;      // +infinity if there is no echo.
  double max_range_m = 0;  // Zero if there is no rangefinder.
};

// Each motor's share of its top thrust, in quad X order: front right, back left, front left, back right.
struct Step {
  double duration_s = 0;
  std::array<double, 4> thrusts{};
};

// The physics' side of an autopilot's lockstep protocol. Each step is followed by one answer.
class BackEnd {
 public:
  BackEnd() = default;
  BackEnd(const BackEnd&) = delete;
  BackEnd& operator=(const BackEnd&) = delete;
  virtual ~BackEnd() = default;

  // Empty if the autopilot has not asked for a step in about this time. Throws JobError if it has left.
  virtual std::optional<Step> next_step(double timeout_s) = 0;
  virtual void answer(const Readings& readings) = 0;
};

// ArduPilot's JSON protocol, on a listening UDP port. It makes its other sensors from the true state itself.
// If `paced`, it keeps to its own --speedup; if not, it runs as fast as it is answered.
std::unique_ptr<BackEnd> make_ardupilot_back_end(std::unique_ptr<mavlink::Port> port, bool paced);

// PX4's simulator messages, on a listening TCP port.
std::unique_ptr<BackEnd> make_px4_back_end(std::unique_ptr<mavlink::Port> port, Random noise);

// Where on Earth the start lies. The simulated magnetic field is that of this place.
constexpr double kHomeLatitudeDeg = 47.397742;
constexpr double kHomeLongitudeDeg = 8.545594;
constexpr double kHomeAltitudeM = 488;

}  // namespace whimbrel::sitl
