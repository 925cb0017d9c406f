#include "whimbrel/skills/trail/options.h"

namespace whimbrel::trail {

Options Options::read(const Config& config) {
  config.allow_keys(
      {"law", "level_frames", "frame_aspect", "decisions_per_s", "speed_m_s", "height_m", "use_range"});
  Options options;
  if (config["law"] && config["law"].choice({"ways", "classes"}) == "classes") options.law = Law::kClasses;
  config.read("level_frames", options.level_frames);
  config.read("frame_aspect", options.frame_aspect, 0.5, 3);
  config.read("decisions_per_s", options.decisions_per_s, 4, 50);
  config.read("speed_m_s", options.speed_m_s, 0.1, 15);
  config.read("height_m", options.height_m, 0.8, 2.2);
  config.read("use_range", options.use_range);
  return options;
}

}  // namespace whimbrel::trail
