#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "whimbrel/core/command.h"
#include "whimbrel/core/observation.h"
#include "whimbrel/skills/takeoff/options.h"

namespace whimbrel::takeoff {

// Joins a network to a vehicle: estimates become its inputs, and its outputs become commands. Training and
// flight share this code. Calls alternate, starting with `sense`.
class Wiring {
 public:
  Wiring() = default;
  Wiring(const Wiring&) = delete;
  Wiring& operator=(const Wiring&) = delete;
  virtual ~Wiring() = default;

  virtual int inputs() const = 0;
  virtual int outputs() const = 0;

  // Forgets the past, and keeps this heading from now on.
  virtual void begin(const Estimate& estimate, bool airborne) = 0;

  virtual void sense(const Estimate& estimate, const Vec3& goal_W, std::span<float> inputs) = 0;

  // A discrete action is one number: the index of the network's largest output.
  virtual void act(std::span<const float> action, Command& command) = 0;
};

std::unique_ptr<Wiring> make_continuous_wiring(const Options& options);
std::unique_ptr<Wiring> make_study_wiring(const Options& options);

inline std::unique_ptr<Wiring> make_wiring(const Options& options) {
  return options.control == Options::Control::kDiscrete ? make_study_wiring(options)
                                                        : make_continuous_wiring(options);
}

// The climb rate that the default policy is rewarded for, this far below its goal.
inline double wanted_climb_m_s(double below_m) { return std::clamp(2 * below_m, -1.5, 2.5); }

}  // namespace whimbrel::takeoff
