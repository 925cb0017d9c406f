#include "whimbrel/lab/storey_plots.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <set>

namespace whimbrel {
namespace {

constexpr double kCellM = 0.04;
constexpr int kCellsAround = 38;
constexpr double kPixelsPerM = 70;
constexpr double kLongestSide = 1200;

// From behind the start, to its right and above. The rows point right, up and at the viewer.
Eigen::Matrix3d oblique_view(const Pose& start) {
  const Eigen::Matrix3d R_WC =
      from_roll_pitch_yaw(0, radians(28), yaw_of(start.rotation) + radians(55)).toRotationMatrix();
  Eigen::Matrix3d R_VW;
  R_VW << -R_WC.col(1).transpose(), R_WC.col(2).transpose(), -R_WC.col(0).transpose();
  return R_VW;
}

std::vector<Hit> surfaces_under(const Scene& scene, const Trial& trial) {
  std::vector<Hit> hits;
  std::set<std::array<int, 3>> known;
  std::optional<Vec3> last_W;
  for (const TrackPoint& point : trial.track) {
    const Vec3& p_W = point.X_WB.position;
    if (last_W && (p_W - *last_W).norm() < 0.7) continue;
    last_W = p_W;
    const Eigen::Vector3i middle = (p_W / kCellM).cast<int>();
    for (int x = middle.x() - kCellsAround; x <= middle.x() + kCellsAround; ++x) {
      for (int y = middle.y() - kCellsAround; y <= middle.y() + kCellsAround; ++y) {
        const auto hit = scene.cast({x * kCellM, y * kCellM, p_W.z()}, -Vec3::UnitZ(), 2.2);
        if (hit && known.insert({x, y, static_cast<int>(std::lround(hit->point_W.z() / kCellM))}).second)
          hits.push_back(*hit);
      }
    }
  }
  return hits;
}

Plot::Backdrop draw_surfaces(const Scene& scene, std::vector<Hit> hits, const Eigen::Matrix3d& R_VW) {
  if (hits.empty()) return {};
  std::ranges::sort(hits, {}, [&](const Hit& hit) { return R_VW.row(2).dot(hit.point_W); });
  Eigen::AlignedBox2d box;
  for (const Hit& hit : hits) box.extend(R_VW.topRows<2>() * hit.point_W);
  const double scale = std::min(kPixelsPerM, kLongestSide / box.sizes().maxCoeff());
  cv::Mat rgb(1 + static_cast<int>(scale * box.sizes().y()), 1 + static_cast<int>(scale * box.sizes().x()),
              CV_8UC3, cv::Scalar::all(255));
  for (const Hit& hit : hits) {
    const Vec3 p_V = R_VW * hit.point_W;
    const double grey = 190 + 25 * std::cos(9 * hit.point_W.z());  // Each step differs from the next.
    const bool step = scene.world().objects[hit.object].kind == Kind::kStairs;
    cv::circle(rgb,
               {static_cast<int>(scale * (p_V.x() - box.min().x())),
                static_cast<int>(scale * (box.max().y() - p_V.y()))},
               2, step ? cv::Scalar(grey + 25, grey, grey - 45) : cv::Scalar::all(grey), cv::FILLED);
  }
  return {rgb, box.min().x(), box.max().x(), box.min().y(), box.max().y()};
}

Plot in_three_dimensions(const Scenario& scenario, const Trial& trial, const std::string& title) {
  const Eigen::Matrix3d R_VW = oblique_view(scenario.start);
  Plot plot{title + ", in three dimensions",
            "across the view (m)",
            "up the view (m)",
            {},
            true,
            draw_surfaces(*scenario.scene, surfaces_under(*scenario.scene, trial), R_VW)};
  const auto add = [&](const char* name, Series::Style style, const std::vector<Vec3>& points_W) {
    Series& series = plot.series.emplace_back(Series{.name = name, .style = style});
    for (const Vec3& p_W : points_W) {
      series.x.push_back(R_VW.row(0).dot(p_W));
      series.y.push_back(R_VW.row(1).dot(p_W));
    }
  };
  std::vector<Vec3> flight_W;
  std::vector<Vec3> shadow_W;
  for (size_t i = 0; i < trial.track.size(); i += 4) {
    flight_W.push_back(trial.track[i].X_WB.position);
    if (const auto below = scenario.scene->cast(flight_W.back(), -Vec3::UnitZ(), 5))
      shadow_W.push_back(below->point_W);
  }
  add("flight", Series::Style::kLine, flight_W);
  add("under it", Series::Style::kDashed, shadow_W);
  const Vec2& target_W = scenario.goal.target_W;
  add("target", Series::Style::kPoints, {{target_W.x(), target_W.y(), scenario.floor_z_m.value_or(0)}});
  if (trial.collision) add("collision", Series::Style::kPoints, {trial.collision->point_W});
  return plot;
}

Plot unrolled(const Scene& scene, const Trial& trial, const std::string& title) {
  Series floor{.name = "floor", .style = Series::Style::kGround};
  Series flight{.name = "flight"};
  Series ceiling{.name = "ceiling", .style = Series::Style::kPoints};
  double along_m = 0;
  for (size_t i = 0; i < trial.track.size(); i += 2) {
    const Vec3& p_W = trial.track[i].X_WB.position;
    if (i > 0) along_m += (p_W - trial.track[i - 2].X_WB.position).head<2>().norm();
    const auto add = [&](Series& series, double z_m) {
      series.x.push_back(along_m);
      series.y.push_back(z_m);
    };
    add(flight, p_W.z());
    if (const auto below = scene.cast(p_W, -Vec3::UnitZ(), 5)) add(floor, below->point_W.z());
    if (const auto above = i % 10 == 0 ? scene.cast(p_W, Vec3::UnitZ(), 3) : std::nullopt)
      add(ceiling, above->point_W.z());
  }
  Plot plot{title + ", unrolled", "along the flight (m)", "height (m)", {floor, flight}};
  if (!ceiling.x.empty()) plot.series.push_back(ceiling);
  return plot;
}

}  // namespace

std::vector<Figure> storey_plots(const Scenario& scenario, const Trial& trial, const std::string& title) {
  return {in_three_dimensions(scenario, trial, title), unrolled(*scenario.scene, trial, title)};
}

}  // namespace whimbrel
