#pragma once

#include <optional>
#include <string>

#include "whimbrel/core/command.h"
#include "whimbrel/core/observation.h"

namespace whimbrel {

// Something that flies: the simulator, Gazebo or a real autopilot.
// Skills never touch it; the flight loop and its supervisor stand in between.
class Vehicle {
 public:
  Vehicle() = default;
  Vehicle(const Vehicle&) = delete;
  Vehicle& operator=(const Vehicle&) = delete;
  virtual ~Vehicle() = default;

  // True if time passes only inside `wait_until`, so that one thread can fly it repeatably. Otherwise time
  // passes by itself, and the other methods may be called from several threads.
  virtual bool lockstep() const = 0;
  virtual double now_s() const = 0;
  virtual void wait_until(double time_s) = 0;

  // Never waits for a reading.
  virtual Observation observe() = 0;

  // Checks and arms the vehicle and takes control of it. One that is on the ground then climbs to
  // `height_m` above it, or stays there for the skill to lift off if that is zero.
  // Throws JobError with the vehicle's own reason if it refuses.
  virtual void launch(double height_m) = 0;

  virtual void send(const Command& command) = 0;

  // Starts a landing where the vehicle is. It disarms by itself, and only on the ground.
  virtual void land() = 0;

  // Tells the people at the ground station, if there is one.
  virtual void announce(const std::string& /*text*/) {}
};

}  // namespace whimbrel
