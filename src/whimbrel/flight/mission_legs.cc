// Turns a mission's plan into legs that can be flown.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/flight/log_entries.h"
#include "whimbrel/flight/mission_file.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/registry.h"
#include "whimbrel/skills/takeoff/options.h"

namespace whimbrel {
namespace {

constexpr double kFarthest_m = 1e6;

// A skill's usual speed is no wish of the user's, so it gives way to a limit.
double speed_of(const PlannedLeg& leg, const Limits& whole) {
  const double usual_m_s = leg.needs.usual_speed_m_s;
  return leg.speed_m_s.value_or(
      std::min({usual_m_s, leg.limits.speed_m_s.value_or(usual_m_s), whole.speed_m_s.value_or(usual_m_s)}));
}

Goal goal_of(const PlannedLeg& leg, const Places& places, const Limits& whole) {
  const Config& written = leg.written;
  const std::vector<double>& start = places.at("start");
  std::vector<double> target = written["target"] ? find_place(written["target"], places) : start;
  // Being sent back to the start does not mean being flown into the ground.
  if (target == start && !leg.needs.lidar) target.resize(2);
  if (leg.needs.launch_height_m == 0 && target.size() == 2)
    target.push_back(start.at(2) + takeoff::kGoalHeightM);
  Goal goal{.target_W = Vec2(target.data()), .speed_m_s = speed_of(leg, whole)};
  if (target.size() == 3) goal.target_height_m = target[2];
  for (const Config& point : written["route"].items()) {
    const Vec2 point_W(find_place(point, places).data());
    if (goal.route_W.empty() || (point_W - goal.route_W.back()).norm() > 1) goal.route_W.push_back(point_W);
  }
  if (written["route"] && goal.route_W.size() < 2)
    written["route"].fail("a route needs two points that are metres apart");
  return goal;
}

}  // namespace

std::vector<double> find_place(const Config& written, const Places& places) {
  const size_t count = written.is_list() ? written.items().size() : 0;
  if (count == 2 || count == 3) return written.numbers(count, -kFarthest_m, kFarthest_m);
  constexpr const char* kCure = "write [X, Y] or [X, Y, Z], in metres east, north and up";
  if (!written || written.is_list() || written.is_map() || written.text().find(',') != std::string::npos)
    written.fail(kCure);
  if (const auto found = places.find(lower_case(written.text())); found != places.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& place : places) names.push_back(place.first);
  written.fail(fmt::format("neither the mission's `places` nor its world has '{}'; {}", written.text(),
                           names.empty() ? kCure : suggest(lower_case(written.text()), names)));
}

std::vector<Leg> Mission::prepare(const Places& others, std::optional<double> vehicle_radius_m) const {
  Places all = places;
  all.insert(others.begin(), others.end());
  std::vector<Leg> prepared;
  for (const PlannedLeg& leg : legs) {
    Goal goal = goal_of(leg, all, limits);
    goal.vehicle_radius_m = vehicle_radius_m;
    prepared.push_back(
        {leg.name, fmt::format("{}: leg {} ({})", file.string(), prepared.size() + 1, leg.name),
         make_skill(leg.skill, leg.model, goal, leg.options), goal, leg.limits, leg.start_z_m});
    if (leg.written["face"]) prepared.back().face_W = Vec2(find_place(leg.written["face"], all).data());
  }
  return prepared;
}

Needs Mission::needs() const {
  Needs all = legs.front().needs;
  all.camera_pitch_rad = 0;
  Vec2 half_view = Vec2::Zero();  // As tangents.
  double focal_px = 0;
  double frames_per_s = 0;
  for (const PlannedLeg& leg : legs) {
    all.lidar = all.lidar || leg.needs.lidar;
    all.indoors = all.indoors || leg.needs.indoors;
    const std::optional<Pinhole>& view = leg.needs.camera;
    if (!view) continue;
    const Vec3 corner_B =
        from_roll_pitch_yaw(0, leg.needs.camera_pitch_rad, 0) * view->unproject(0, view->height);
    half_view = half_view.cwiseMax(corner_B.tail<2>().cwiseAbs() / corner_B.x());
    focal_px = std::max(focal_px, view->focal_px());
    frames_per_s = std::max(frames_per_s, leg.needs.decisions_per_s);
  }
  if (focal_px == 0) return all;
  const Eigen::Vector2i size = 2 * (focal_px * half_view.array() - 1e-6).ceil().cast<int>();
  all.camera = {size.x(), size.y(), 2 * std::atan(0.5 * size.x() / focal_px)};
  all.decisions_per_s = frames_per_s;
  return all;
}

nlohmann::ordered_json Mission::describe(const std::vector<Leg>& prepared) const {
  auto list = nlohmann::ordered_json::array();
  for (size_t i = 0; i < legs.size(); ++i) {
    list.push_back({{"name", legs[i].name},
                    {"skill", legs[i].skill},
                    {"model", legs[i].model->path().string()},
                    {"options", legs[i].options.dump()}});
    list.back().update(log_entry(prepared[i].goal));
  }
  return list;
}

}  // namespace whimbrel
