#pragma once

// A mission as its user wrote it. docs/missions.md gives the format.

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/flight/mission.h"

namespace whimbrel {

class Model;

// By name: X,Y or X,Y,Z. "start" is where the vehicle stands.
using Places = std::map<std::string, std::vector<double>>;

struct PlannedLeg {
  std::string name;
  std::string skill;
  std::shared_ptr<const Model> model;
  Config options;  // The skill's.
  Needs needs;
  std::optional<double> speed_m_s;
  Limits limits;
  std::optional<double> start_z_m;
  double wind_share = 1;  // Of the simulator's wind.
  Config written;         // For its places, which may be known only once there is a world.
};

// What the simulator is to be like. The command line can change each.
struct MissionSimulator {
  std::string world;
  std::string airframe;
  std::string light;
  std::optional<double> wind_m_s;
};

struct Mission {
  // Whether what the user typed, where a skill's name may stand, means a mission. Throws InputError if it
  // means neither.
  static bool is_meant_by(const std::string& typed);

  // A file, or the name of a shipped mission. Throws InputError unless every key, model and option is right.
  static Mission load(const std::string& name_or_path);

  // With new skills, for one flight. The file's places come before `others`, which must hold "start".
  std::vector<Leg> prepare(const Places& others, std::optional<double> vehicle_radius_m) const;

  // What one vehicle must have to fly every leg. Its camera is level, and covers all their views.
  Needs needs() const;

  // For a log's header.
  nlohmann::ordered_json describe(const std::vector<Leg>& prepared) const;

  fs::path file;
  Config start;  // A place, or absent.
  Places places;
  Limits limits;
  MissionSimulator simulator;
  std::vector<PlannedLeg> legs;
};

// A list of two or three numbers, or the name of one of `places`. Throws InputError if it is neither.
std::vector<double> find_place(const Config& written, const Places& places);

}  // namespace whimbrel
