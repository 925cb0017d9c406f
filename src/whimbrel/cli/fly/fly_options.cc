#include "whimbrel/cli/fly/fly_options.h"

#include "whimbrel/core/csv.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {

void FlyOptions::declare(Arguments& arguments) {
  arguments.text("SKILL", route.skill,
                 "A skill, or a mission: a YAML file, or a shipped one such as journey");
  arguments.text("--model", model_name, "An ONNX file; by default the skill's shipped model");
  arguments.texts("--set", settings, "Change one of the skill's options: KEY=VALUE");
  arguments.text("--vehicle", url,
                 "sim, gz://MODEL, ardupilot://PROGRAM, px4://PROGRAM, or a MAVLink address such as "
                 "udp://HOST:PORT or serial://DEVICE:BAUD");
  arguments.numbers("--start", route.start, 3, 3, "X,Y,Z in metres east, north and up");
  arguments.numbers("--target", route.target, 2, 3, "X,Y,Z, or X,Y to let the skill choose its height");
  arguments.path("--route", route_file, "A rough map for choosing at forks: a CSV file with columns x and y");
  arguments.number("--speed", route.speed_m_s, 0.05, 40, "Cruising speed, m/s");
  arguments.seed(route.seed);
  arguments.path("--out", out, "The folder for track.csv, report.html and the log");
  arguments.flag("--video", video, "Also write a video of what the camera saw, with each decision");
  arguments.flag("--view", view, "Show the flight in Rerun as it happens, and save the recording");
  if (simulator())
    arguments.path("--poster", poster,
                   "Also draw a simulated mission and each leg's view in this image file");
  arguments.overwrite(overwrite);
  if (simulator()) simulator()->declare(arguments);
  arguments.flag("--arm", arm, "Arm and fly a real vehicle; without it, only the checks are made");
  arguments.flag("--shadow", shadow, "Log what the skill would do while the pilot flies; send no command");
  arguments.flag("--stay", stay, "Leave a simulated vehicle in the air at the end, instead of landing it");
  arguments.number("--radius", radius_m, 0.02, 5,
                   "A real vehicle's size: metres from its centre to its farthest rotor tip");
  camera.declare(arguments);
  lidar.declare(arguments);
  limits.declare(arguments);
  arguments.require("SKILL");
  arguments.require("--out");
}

void FlyOptions::check(bool is_mission) const {
  if (arm && shadow) throw InputError("--shadow sends no command, so it cannot --arm; choose one");
  if (built_in() && (shadow || !camera.name().empty() || lidar.given()))
    throw InputError("--shadow, --camera and --lidar need another --vehicle than sim");
  if (built_in() && radius_m)
    throw InputError("--radius is for another --vehicle than sim, whose size comes from --airframe");
  if (is_mission) {
    refuse_with_mission({{"--model", !model_name.empty(), "model"},
                         {"--set", !settings.empty(), "options"},
                         {"--target", !route.target.empty(), "target"},
                         {"--route", !route_file.empty(), "route"},
                         {"--speed", route.speed_m_s.has_value(), "speed_m_s"}});
    if (shadow)
      throw InputError(
          "--shadow follows one skill, and cannot tell where a pilot's legs end; name the skill");
  }
  if (poster.empty()) return;
  if (!is_mission || !built_in())
    throw InputError("--poster draws a mission in our own simulator; leave it out");
  const std::string extension = lower_case(poster.extension().string());
  if (extension != ".jpg" && extension != ".jpeg" && extension != ".png")
    throw InputError("--poster {}: end its name in .jpg or .png", poster.string());
  refuse_overwrite(poster, overwrite);
}

bool FlyOptions::built_in() const { return simulator() && lower_case(url) == "sim"; }

std::vector<Vec2> FlyOptions::read_route() const {
  if (route_file.empty()) return {};
  if (route.skill != "trail")
    throw InputError("--route is for `trail`, which has forks to choose at; leave it out");
  std::vector<Vec2> route_W;
  for (const CsvRow& row : read_csv_numbers(route_file, {"x", "y"}, "begin it with the line x,y")) {
    const Vec2 point_W(row.values.data());
    if (!(point_W.norm() < 1e6))
      throw InputError("{}:{}: give both x and y, in metres east and north", route_file.string(), row.line);
    if (route_W.empty() || (point_W - route_W.back()).norm() > 1) route_W.push_back(point_W);
  }
  if (route_W.size() < 2)
    throw InputError(
        "{}: a route needs two points that are metres apart; x and y are metres east and north, not degrees",
        route_file.string());
  return route_W;
}

}  // namespace whimbrel
