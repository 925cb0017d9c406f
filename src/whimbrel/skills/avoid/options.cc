#include "whimbrel/skills/avoid/options.h"

#include <fmt/format.h>

#include "whimbrel/core/frames.h"

namespace whimbrel::avoid {

Options Options::read(const Config& config) {
  config.allow_keys({"speed_m_s", "launch_height_m", "lane_m", "lowest_m", "highest_m", "radius_m",
                     "clearance_m", "frames_per_s", "one_frame_in", "fov_deg", "min_score", "classes",
                     "environment"});
  Options options;
  config.read("speed_m_s", options.speed_m_s, 0.1, 15);
  config.read("launch_height_m", options.launch_height_m, 0.5, 150);
  config.read("lane_m", options.lane_m, 0.25, 10);
  config.read("lowest_m", options.lowest_m, 0.3, 150);
  config.read("highest_m", options.highest_m, 0.5, 150);
  if (options.highest_m < options.lowest_m) {
    config[config["highest_m"] ? "highest_m" : "lowest_m"].fail(
        fmt::format("highest_m ({}) is below lowest_m ({})", options.highest_m, options.lowest_m));
  }
  // Under a low ceiling the usual launch would be the collision.
  if (!config["launch_height_m"])
    options.launch_height_m = std::min(options.launch_height_m, options.highest_m);
  config.read("radius_m", options.radius_m, 0.03, 1.5);
  config.read("clearance_m", options.clearance_m, 0.3, 2);
  config.read("frames_per_s", options.frames_per_s, 4, 240);
  config.read("one_frame_in", options.one_frame_in, 1, 60);
  if (const double per_s = options.frames_per_s / options.one_frame_in; per_s < 4 || per_s > 50) {
    config[config["one_frame_in"] ? "one_frame_in" : "frames_per_s"].fail(
        fmt::format("one frame in {} of {} a second makes {:.1f} decisions a second; it must be 4 to 50",
                    options.one_frame_in, options.frames_per_s, per_s));
  }
  if (config["fov_deg"]) options.fov_rad = radians(config["fov_deg"].number(40, 130));
  config.read("min_score", options.min_score, 0.01, 0.99);
  if (const Config classes = config["classes"]) {
    for (const Config& name : classes.is_list() ? classes.items() : std::vector{classes})
      options.classes.push_back(name.text());
  }
  config.read("environment", options.environment);
  return options;
}

}  // namespace whimbrel::avoid
