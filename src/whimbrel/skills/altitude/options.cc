#include "whimbrel/skills/altitude/options.h"

namespace whimbrel::altitude {

Options Options::read(const Config& config) {
  config.allow_keys({"law", "pass", "level_frames", "decisions_per_s", "launch_height_m", "speed_m_s",
                     "climb_m_s", "descent_m_s", "clearance_m", "standoff_m", "caution", "sight_range_m"});
  Options options;
  if (config["law"] && config["law"].choice({"map", "classes"}) == "classes") options.law = Law::kClasses;
  options.pass_around = config["pass"] && config["pass"].choice({"over", "around"}) == "around";
  config.read("level_frames", options.level_frames);
  config.read("decisions_per_s", options.decisions_per_s, 4, 50);
  config.read("launch_height_m", options.launch_height_m, 0.5, 150);
  config.read("speed_m_s", options.speed_m_s, 0.1, 15);
  config.read("climb_m_s", options.climb_m_s, 0.2, 8);
  config.read("descent_m_s", options.descent_m_s, 0.2, 5);
  config.read("clearance_m", options.clearance_m, 0.6, 10);
  config.read("standoff_m", options.standoff_m, 1, 10);
  config.read("caution", options.caution, 0, 4);
  if (config["sight_range_m"]) options.sight_range_m = config["sight_range_m"].number(10, 1e5);
  return options;
}

}  // namespace whimbrel::altitude
