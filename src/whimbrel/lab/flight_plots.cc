#include "whimbrel/lab/flight_plots.h"

#include <algorithm>
#include <limits>

#include "whimbrel/lab/storey_plots.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel {
namespace {

constexpr double kMarginM = 5;
constexpr int kSkylinePoints = 400;

// Along the line from the start to the target, and to its left.
Pose line_frame(const Scenario& scenario) {
  const Vec2 start = scenario.start.position.head<2>();
  const Vec2 line = scenario.goal.target_W - start;
  return {{start.x(), start.y(), 0}, from_roll_pitch_yaw(0, 0, yaw_towards(line))};
}

}  // namespace

Plot::Backdrop view_from_above(const Scene& scene, const Pose& X_WL, const Eigen::AlignedBox3d& box_L) {
  constexpr int kLongestSide = 560;
  const Vec3 size = box_L.sizes();
  const double longest_m = size.head<2>().maxCoeff();
  const double height_m = 12 * longest_m;
  const auto pixels = [&](double metres) {
    return std::max(1, static_cast<int>(kLongestSide * metres / longest_m));
  };
  const CameraOptions camera{
      .lens = {pixels(size.x()), pixels(size.y()), 2 * std::atan(0.5 * size.x() / height_m)},
      .supersampling = 2};
  const Pose X_LC{{box_L.center().x(), box_L.center().y(), box_L.min().z() + height_m},
                  from_roll_pitch_yaw(0, kPi / 2, kPi / 2)};
  return {render(scene, Light{.visibility_m = 1e7}, X_WL * X_LC, camera).rgb, box_L.min().x(),
          box_L.max().x(), box_L.min().y(), box_L.max().y()};
}

std::shared_ptr<const Scene> without_ceilings(const std::shared_ptr<const Scene>& scene) {
  World world = scene->world();
  const auto is_ceiling = [](const Object& object) { return object.kind == Kind::kCeiling; };
  return std::erase_if(world.objects, is_ceiling) > 0 ? std::make_shared<const Scene>(std::move(world))
                                                      : scene;
}

double skyline_at(const Scene& scene, const Vec2& point_W, const Vec2& direction_W, double half_width_m) {
  const Vec2 left_W(-direction_W.y(), direction_W.x());
  double top_m = std::numeric_limits<double>::lowest();
  for (int step = -4; step <= 4; ++step) {
    if (const auto hit = scene.top_at(point_W + step * half_width_m / 4 * left_W)) {
      top_m = std::max(top_m, hit->point_W.z());
    }
  }
  return top_m == std::numeric_limits<double>::lowest() ? 0 : top_m;
}

std::vector<Figure> flight_plots(const Scenario& scenario, const Trial& trial, const std::string& title) {
  if (scenario.floor_z_m) return storey_plots(scenario, trial, title);
  const std::shared_ptr<const Scene> scene = without_ceilings(scenario.scene);
  const Pose X_WL = line_frame(scenario);
  const Pose X_LW = X_WL.inverse();
  const double length_m = (scenario.goal.target_W - X_WL.position.head<2>()).norm();
  Series side{.name = "flight"};
  Series above{.name = "flight"};
  Eigen::AlignedBox3d box_L(Vec3(length_m, 0, scenario.start.position.z()));
  for (size_t i = 0; i < trial.track.size(); ++i) {
    if (i % 5 != 0 && i + 1 < trial.track.size()) continue;
    const Vec3 p_L = X_LW * trial.track[i].X_WB.position;
    box_L.extend(p_L);
    side.x.push_back(p_L.x());
    side.y.push_back(p_L.z());
    above.y.push_back(p_L.y());
  }
  above.x = side.x;
  const Vec3 margin(kMarginM, std::max(kMarginM, 0.2 * length_m), 0);
  box_L = {box_L.min() - margin, box_L.max() + margin};

  Series skyline{.name = "obstacles on the straight line", .style = Series::Style::kGround};
  const Vec2 direction_W = (X_WL.rotation * Vec3::UnitX()).head<2>();
  for (int i = 0; i <= kSkylinePoints; ++i) {
    const double along_m = box_L.min().x() + box_L.sizes().x() * i / kSkylinePoints;
    skyline.x.push_back(along_m);
    skyline.y.push_back(skyline_at(*scene, X_WL.position.head<2>() + along_m * direction_W, direction_W,
                                   scenario.sim.airframe.reach_m()));
  }
  box_L.min().z() = std::ranges::min(skyline.y);

  Plot from_side{title + ", from the side", "along the route (m)", "height (m)", {skyline, side}};
  Plot from_above{title + ", from above",
                  "along the route (m)",
                  "left of it (m)",
                  {above, {"target", {length_m}, {0}, Series::Style::kPoints}},
                  true,
                  view_from_above(*scene, X_WL, box_L)};
  if (trial.collision) {
    const Vec3 p_L = X_LW * trial.collision->point_W;
    from_side.series.push_back({"collision", {p_L.x()}, {p_L.z()}, Series::Style::kPoints});
    from_above.series.push_back({"collision", {p_L.x()}, {p_L.y()}, Series::Style::kPoints});
  }
  return {from_side, from_above};
}

}  // namespace whimbrel
