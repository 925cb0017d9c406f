// Reads and checks a mission file.

#include "whimbrel/flight/mission_file.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {
namespace {

constexpr const char* kFolder = "missions";
constexpr size_t kMostLegs = 100;

// A file beside the mission if there is one or it looks like one, and otherwise a shipped name.
std::string name_or_file(const Config& written) {
  if (!written) return "";
  const bool is_file = fs::is_regular_file(written.path()) || fs::path(written.text()).has_extension();
  return is_file ? written.path().string() : lower_case(written.text());
}

Limits read_limits(const Config& written, bool whole_mission) {
  Limits limits;
  std::vector<std::string> keys;
  for (const LimitKind& kind : kLimitKinds) {
    keys.emplace_back(kind.key);
    if (const Config given = written[kind.key])
      limits.*kind.member = kind.unit * given.number(kind.low, kind.high);
  }
  if (const Config battery = written[keys.emplace_back("min_battery_percent")]) {
    if (!whole_mission) battery.fail("there is one battery; put this in the whole mission's limits");
    limits.battery_fraction = battery.number(0, kMostBatteryPercent) / 100;
  }
  written.allow_keys(keys);
  return limits;
}

MissionSimulator read_simulator(const Config& written) {
  written.allow_keys({"world", "airframe", "light", "wind_m_s"});
  MissionSimulator simulator{name_or_file(written["world"]), name_or_file(written["airframe"])};
  if (written["light"]) simulator.light = lower_case(written["light"].text());
  if (written["wind_m_s"]) simulator.wind_m_s = written["wind_m_s"].number(0, 40);
  return simulator;
}

void load_skill(PlannedLeg& leg) {
  const Config model = leg.written["model"];
  try {
    leg.model = std::make_shared<const Model>(model ? name_or_file(model) : leg.skill);
    make_skill(leg.skill, leg.model, {});
  } catch (const InputError& error) {
    // Options may make a model fit, so only those that come without any are blamed here.
    if (!leg.model || !leg.written["options"]) (model ? model : leg.written["skill"]).fail(error.what());
  }
  if (leg.written["options"]) leg.written["options"].keys();
  leg.options = skill_options(*leg.model).changed_by(leg.written["options"]);
  leg.needs = make_skill(leg.skill, leg.model, {}, leg.options)->needs();
}

void check_place_in_order(const PlannedLeg& leg, bool first) {
  const Config& written = leg.written;
  const bool lifts_off = leg.needs.launch_height_m == 0;
  if (lifts_off && !first) written["skill"].fail(leg.skill + " begins on the ground; make it the first leg");
  if (!lifts_off && !written["target"])
    written["target"].fail("missing; give [X, Y], [X, Y, Z] or a place's name");
  if (written["route"] && leg.skill != "trail")
    written["route"].fail("only trail has forks to choose at; leave it out");
  for (const char* key : {"start_z_m", "face"}) {
    if (first && written[key]) written[key].fail("the first leg has no hand-over before it; leave it out");
  }
}

PlannedLeg read_leg(const Config& written, const std::vector<PlannedLeg>& earlier) {
  if (!written.is_map()) written.fail("expected a leg, such as {skill: altitude, target: [40, 0]}");
  written.allow_keys({"skill", "name", "target", "speed_m_s", "model", "options", "route", "limits",
                      "start_z_m", "face", "wind_share"});
  PlannedLeg leg{.skill = written["skill"].choice(skill_names()),
                 .limits = read_limits(written["limits"], false),
                 .written = written};
  const auto taken = [&] { return std::ranges::count(earlier, leg.name, &PlannedLeg::name) > 0; };
  leg.name = written["name"] ? written["name"].text() : leg.skill;
  if (written["name"] && (taken() || leg.name.empty()))
    written["name"].fail("give each leg a name of its own");
  while (taken()) leg.name = fmt::format("{} {}", leg.name, earlier.size() + 1);
  load_skill(leg);
  check_place_in_order(leg, earlier.empty());
  if (written["speed_m_s"]) leg.speed_m_s = written["speed_m_s"].number(0.05, 40);
  written.read("wind_share", leg.wind_share, 0, 1);
  if (written["start_z_m"]) leg.start_z_m = written["start_z_m"].number(-1e4, 1e4);
  return leg;
}

}  // namespace

bool Mission::is_meant_by(const std::string& typed) {
  std::vector<std::string> names = skill_names();
  if (std::ranges::count(names, typed) > 0) return false;
  if (fs::is_regular_file(typed) || fs::path(typed).has_extension()) return true;
  std::error_code none_shipped;
  for (const auto& entry : fs::directory_iterator(resource_folder(kFolder), none_shipped)) {
    if (names.emplace_back(entry.path().stem().string()) == typed) return true;
  }
  throw InputError("there is no skill '{}', and no such mission; {}", typed, suggest(typed, names));
}

Mission Mission::load(const std::string& name_or_path) {
  Mission mission{.file = find_resource(kFolder, name_or_path, ".yaml")};
  const Config written = Config::load(mission.file, kFolder);
  // A recipe, given by mistake, is better told that it has no legs than that its first key is unknown.
  if (written["legs"] || !written["skill"])
    written.allow_keys({"start", "places", "limits", "simulator", "legs"});
  if (written["legs"].items().empty())
    written["legs"].fail("missing; a mission is a list of legs, such as '- {skill: takeoff}'");
  mission.start = written["start"];
  for (const std::string& name : written["places"].keys()) {
    if (name == "start")
      written["places"][name].fail(
          "this place is where the vehicle stands; give it as the mission's own `start`");
    mission.places[name] = find_place(written["places"][name], mission.places);
  }
  mission.limits = read_limits(written["limits"], true);
  mission.simulator = read_simulator(written["simulator"]);
  if (written["legs"].items().size() > kMostLegs)
    written["legs"].fail(fmt::format("a mission has at most {}", kMostLegs));
  for (const Config& leg : written["legs"].items()) mission.legs.push_back(read_leg(leg, mission.legs));
  return mission;
}

}  // namespace whimbrel
