#include "whimbrel/skills/takeoff/options.h"

namespace whimbrel::takeoff {

Options Options::parse(const Config& config) {
  config.allow_keys(
      {"control", "decisions_per_s", "max_tilt_deg", "hold_s", "by_autopilot", "rotors", "hover_speed"});
  Options options;
  if (config["control"]) {
    const std::string control = config["control"].choice({"attitude", "motors", "discrete"});
    if (control == "motors") options.control = Control::kMotors;
    if (control == "discrete") options.control = Control::kDiscrete;
  }
  config.read("decisions_per_s", options.decisions_per_s, 5, 200);
  config.read("max_tilt_deg", options.max_tilt_deg, 5, 60);
  config.read("hold_s", options.hold_s, kHoldS, 3600);
  config.read("by_autopilot", options.by_autopilot);
  config.read("rotors", options.rotors, 4, 8);
  config.read("hover_speed", options.hover_speed, 0.01, 1);
  return options;
}

}  // namespace whimbrel::takeoff
