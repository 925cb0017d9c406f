#include "whimbrel/lab/altitude/experiments.h"

#include <algorithm>

#include "whimbrel/world/generate.h"
#include "whimbrel/world/generate/props.h"
#include "whimbrel/world/sdf/load.h"

namespace whimbrel::altitude {
namespace {

using Task = Experiment::Task;
constexpr double kAcross = kPi / 2;

class Layout {
 public:
  explicit Layout(const Random& random) : random_(random) { add(make_flat_ground(next())); }

  Layout& bus(double x) { return add(make_bus({{x, 0, 0}, kAcross}, 11, 4.5, next())); }
  Layout& tree(double x, double y, double height_m) { return add(make_tree({{x, y, 0}}, height_m, next())); }
  Layout& lamp(double x, double y) { return add(make_lamp_post({{x, y, 0}}, 6, next())); }

  Layout& building(double x, double y, double deep_m, double wide_m, double height_m) {
    return add(make_building({{x, y, 0}, kAcross}, wide_m, deep_m, height_m, next()));
  }

  // Blocks on a grid of streets. The route runs over the middle row.
  Layout& city() {
    constexpr std::array kMiddleRow = {12.0, 18.5, 15.0};
    for (int row = -3; row <= 3; ++row) {
      for (int block = 0; block < (row == 0 ? 3 : 6); ++block) {
        building(13 + 17 * block, 20 * row, 10, 13, row == 0 ? kMiddleRow[block] : next().uniform(8, 18));
      }
    }
    return *this;
  }

  Layout& gap() {
    constexpr double kLengthM = 16;
    add(make_wall({{kWallsAheadM, kGapLeftM + kLengthM / 2, 0}, kAcross}, kLengthM, 7, next()));
    return add(make_wall({{kWallsAheadM, kGapRightM - kLengthM / 2, 0}, kAcross}, kLengthM, 7, next()));
  }

  // The model's near side is `from_x` from the start, and its middle is `y` north of the route.
  Layout& model(const std::string& name, double from_x, double y) {
    std::vector<Object> parts = load_sdf_model(name, {});
    Eigen::AlignedBox3d box = bounds(parts);
    if (box.sizes().x() > 1.2 * box.sizes().y()) {
      parts = load_sdf_model(name, {.rotation = from_roll_pitch_yaw(0, 0, kAcross)});
      box = bounds(parts);
    }
    for (Object& part : parts) {
      part.X_WO.pretranslate(Vec3(from_x - box.min().x(), y - box.center().y(), 0).cast<float>());
      add(part);
    }
    return *this;
  }

  World lit(const std::string& light, double distance_m) {
    world_.light = generate_light(light, world_, {0, 0, 3}, {distance_m, 0, 3}, next());
    return world_;
  }

  Eigen::AlignedBox3d obstacles() const { return bounds(world_.objects); }

 private:
  static Eigen::AlignedBox3d bounds(const std::vector<Object>& objects) {
    Eigen::AlignedBox3d box;
    for (const Object& object : objects) {
      if (object.kind != Kind::kGround) box.extend(bounds_of(object));
    }
    return box;
  }

  Random next() { return random_.fork("thing", drawn_++); }
  Layout& add(Object object) {
    world_.objects.push_back(std::move(object));
    return *this;
  }

  Random random_;
  int drawn_ = 0;
  World world_;
};

World with_spotlight(World world) {
  world.light.lamps.push_back({.position_W = {kWallsAheadM - 0.8, -2, 4.5},
                               .intensity = Colour::Constant(150),
                               .direction_W = Vec3(-1, 0, -0.3).normalized(),
                               .cone_half_angle_rad = radians(60),
                               .glare = 0.6});
  return world;
}

}  // namespace

std::vector<Experiment> study_experiments(const Random& random) {
  const auto at = [&](int number) { return Layout(random.fork("experiment", number)); };
  return {
      {1, "bus", Task::kClimbOver, at(1).bus(3.4).lit("day", 6), 6, 0, 4.5, 5},
      {2, "trees", Task::kClimbOver,
       at(2).tree(8, 0, 7).tree(8.5, 4.5, 6.5).tree(7.5, -4.5, 7).lit("day", 16), 16, 0, 7, 7.5},
      {3, "building", Task::kClimbOver, at(3).building(7, 0, 7, 12, 7.5).lit("day", 13), 13, 0, 7.5, 8.5},
      {4, "buildings", Task::kClimbOver,
       at(4).building(9, 0, 8, 12, 7.5).building(20, 0, 8, 13, 9).building(31, 0, 8, 11, 8).lit("day", 40),
       40, 0, 9, 11},
      {5, "school at night", Task::kClimbOver,
       at(5).building(16, 0, 16, 45, 15).lamp(4, 7).lamp(4, -7).lit("night", 30), 30, 0, 15, 15.5},
      {6, "city", Task::kClimbOver, at(6).city().lit("day", 60), 60, 0, 18.5, 19.5},
      {7, "descent from 100 m", Task::kDescend,
       at(7).building(60, 25, 10, 14, 8).tree(50, -15, 9).lit("day", 30), 30, 100, 0, 76, 67},
      {8, "descent from 100 m over a city", Task::kDescend, at(8).city().lit("day", 30), 30, 100, 18.5, 76,
       69},
      {9, "descent from 150 m", Task::kDescend,
       at(9).building(70, -30, 10, 14, 8).tree(45, 20, 9).lit("day", 30), 30, 150, 0, 76, 69},
      {10, "narrow gap", Task::kPassGap, at(10).gap().lit("day", 15), 15, 3, 7},
      {11, "narrow gap under glare", Task::kPassGap, with_spotlight(at(11).gap().lit("day", 15)), 15, 3, 7},
  };
}

std::vector<Experiment> gazebo_experiments(const Random& random) {
  std::vector<Experiment> experiments;
  const auto add = [&](int number, const std::string& name, Layout layout, const std::string& light,
                       double distance_m) {
    const Eigen::AlignedBox3d box = layout.obstacles();
    distance_m = std::max(distance_m, std::ceil(box.max().x() + 1));
    experiments.push_back(
        {number, name, Task::kClimbOver, layout.lit(light, distance_m), distance_m, 0, box.max().z()});
  };
  const auto at = [&](int number) { return Layout(random.fork("gazebo", number)); };
  if (has_sdf_model("bus")) add(1, "Gazebo bus", at(1).model("bus", 2.1, 0), "day", 6);
  if (has_sdf_model("oak_tree") && has_sdf_model("pine_tree")) {
    add(2, "Gazebo trees", at(2).model("oak_tree", 4, 0).model("pine_tree", 5, 5).model("pine_tree", 5, -5),
        "day", 16);
  }
  if (has_sdf_model("school"))
    add(5, "Gazebo school at night", at(5).model("school", 6, 0).lamp(3, 7).lamp(3, -7), "night", 30);
  return experiments;
}

}  // namespace whimbrel::altitude
