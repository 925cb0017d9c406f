#pragma once

// A stairs detector made from ground truth and noise, so that the flying can be tested without drawing
// frames.

#include "whimbrel/lab/trial.h"
#include "whimbrel/skills/stairs/skill.h"

namespace whimbrel {

// It misses one flight in five, and now and then sees one that is not there.
inline std::vector<Detection> sight_stairs(const Scene& scene, const Pose& X_WC, const Pinhole& lens,
                                           Random& random) {
  constexpr int kStep = 6;
  const auto width = static_cast<float>(lens.width);
  const auto height = static_cast<float>(lens.height);
  std::map<int, Box> boxes;
  for (int row = kStep / 2; row < lens.height; row += kStep) {
    for (int column = kStep / 2; column < lens.width; column += kStep) {
      const auto u = static_cast<float>(column);
      const auto v = static_cast<float>(row);
      const auto hit = scene.cast(X_WC.position, X_WC.rotation * lens.unproject(u, v).normalized(), 15);
      if (!hit || scene.world().objects[hit->object].kind != Kind::kStairs) continue;
      Box& box = boxes.try_emplace(hit->object, Box{u, v, u, v}).first->second;
      box = {std::min(box.left, u), std::min(box.top, v), std::max(box.right, u), std::max(box.bottom, v)};
    }
  }
  const auto off = [&] { return static_cast<float>(random.normal(0, 4)); };
  std::vector<Detection> found;
  for (const auto& [object, box] : boxes) {
    if (box.area() < 200 || random.chance(0.2)) continue;
    found.push_back({{box.left + off(), box.top + off(), box.right + off(), box.bottom + off()},
                     0,
                     static_cast<float>(random.uniform(0.4, 1))});
  }
  const auto left = static_cast<float>(random.uniform(0, 0.8 * width));
  if (random.chance(0.05))
    found.push_back({{left, 0.2F * height, left + 0.2F * width, 0.5F * height}, 0, 0.35F});
  return found;
}

inline Needs needs_of_stairs() { return stairs::make_skill({}, {256, 192}, {}, {})->needs(); }

// `watch` sees each decision, and the vehicle.
inline Trial fly_stairs(
    const Scenario& scenario, const stairs::Options& options = {},
    const std::function<void(const SimVehicle&, const Observation&, const Decision&)>& watch = {}) {
  SimVehicle vehicle(scenario.scene, scenario.start, scenario.sim, scenario.random);
  vehicle.skip_frames_until(1e9);
  Random random = scenario.random.fork("sight");
  const auto detect = [&](const Frame& frame) {
    const auto& track = vehicle.truth().track();
    const Pose& X_WB =
        track[std::min(static_cast<size_t>(std::lround(frame.time_s * 50)), track.size() - 1)].X_WB;
    return scenario.sim.blank_camera
               ? std::vector<Detection>()
               : sight_stairs(*scenario.scene, X_WB * scenario.sim.X_BC, frame.lens, random);
  };
  FlightOptions flying{.limits = {.duration_s = scenario.timeout_s},
                       .should_stop = [&] { return vehicle.truth().collision().has_value(); }};
  if (watch)
    flying.on_decision = [&](const Observation& seen, const Decision& decision) {
      watch(vehicle, seen, decision);
    };
  const FlightResult result =
      fly(vehicle, stairs::make_skill(detect, {256, 192}, scenario.goal, options), scenario.goal, flying);
  return judge(scenario, vehicle.truth(), result);
}

}  // namespace whimbrel
