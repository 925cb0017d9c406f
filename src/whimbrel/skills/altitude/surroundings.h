#pragma once

#include <optional>

#include "whimbrel/skills/altitude/law.h"
#include "whimbrel/skills/altitude/memory.h"

namespace whimbrel::altitude {

// What the camera, the rangefinder and the altimeter together say of the space around the vehicle.
class Surroundings {
 public:
  static constexpr double kFarTooHighM = 32;

  // Returns what the frame showed, if it is a new one.
  std::optional<DepthBands> update(const Sight& sight, const Situation& now, double caution, int cells_aside);

  Memory& memory() { return memory_; }
  const Memory& memory() const { return memory_; }

  // Recent frames have shown nothing: a blank wall, or a covered lens.
  bool blind() const { return blind_share_ > 0.45; }

  bool far_above_everything(const Situation& now) const;

  // Bare ground can seem far nearer than it is. The beam then keeps going through what is remembered.
  bool beam_belies_memory() const { return beam_through_m_ > 1.5; }

  // The height to keep while what looks like distant ground may be the top of a plain wall just ahead.
  std::optional<double> height_to_hold_m(double time_s) const;

 private:
  void compare_ground(const DepthBands& bands, const Sight& sight, const Situation& now);
  void follow_beam(const Situation& now);

  Memory memory_;
  double last_time_s_ = 0;
  double horizon_ = 0;      // The class's probability over the last half second.
  double blind_share_ = 0;  // Of the last few frames.
  double beam_through_m_ = 0;
  double lowest_surface_m_ = 1e9;
  double climbed_s_ = -1e9;
  double hold_until_s_ = 0;
  double held_height_m_ = 0;
};

}  // namespace whimbrel::altitude
