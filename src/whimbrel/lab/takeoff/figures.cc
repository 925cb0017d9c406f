#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "whimbrel/lab/takeoff/lab.h"

namespace whimbrel::takeoff {
namespace {

constexpr int kCells = 120;

// The time spent in each cell, on a logarithmic scale.
Plot heat_map(Plot plot, const std::vector<Vec3>& points, int vertical_axis) {
  Plot::Backdrop& map = plot.backdrop;
  cv::Mat1f visits(kCells, kCells, 1.F);
  for (const Vec3& point : points) {
    const int column = cvFloor(kCells * (point.x() - map.x_min) / (map.x_max - map.x_min));
    const int row = cvFloor(kCells * (map.y_max - point[vertical_axis]) / (map.y_max - map.y_min));
    if (std::min(row, column) >= 0 && std::max(row, column) < kCells) ++visits(row, column);
  }
  cv::log(visits, visits);
  cv::Mat levels;
  cv::normalize(visits, levels, 0, 255, cv::NORM_MINMAX, CV_8U);
  cv::applyColorMap(levels, map.rgb, cv::COLORMAP_INFERNO);
  cv::cvtColor(map.rgb, map.rgb, cv::COLOR_BGR2RGB);
  return plot;
}

}  // namespace

std::vector<Figure> episode_plots(const std::vector<Episode>& episodes, double decisions_per_s) {
  Plot position{"Position error at the episode's end", "episode", "metres", {{"east"}, {"north"}, {"up"}}};
  Plot attitude{"Attitude error at the episode's end", "episode", "radians", {{"roll"}, {"pitch"}, {"yaw"}}};
  Plot actions{
      "Actions to reach the goal", "episode", "actions", {{"reached"}, {"ended without reaching it"}}};
  for (double number = 1; const Episode& episode : episodes) {
    const auto add = [&](Series& series, double value) {
      series.x.push_back(number);
      series.y.push_back(value);
      series.style = Series::Style::kPoints;
    };
    const Vec3 angles = roll_pitch_yaw(episode.last.rotation);
    for (int axis = 0; axis < 3; ++axis) {
      add(position.series[axis], episode.last.position[axis]);
      add(attitude.series[axis], angles[axis]);
    }
    add(actions.series[episode.arrival_s ? 0 : 1],
        episode.arrival_s.value_or(episode.time_s) * decisions_per_s);
    ++number;
  }
  return {position, attitude, actions};
}

std::vector<Figure> heat_maps(const std::vector<Vec3>& visited_W) {
  double edge_m = 0.1;
  double top_m = kGoalHeightM + 1;
  for (const Vec3& point : visited_W) {
    edge_m = std::max(edge_m, point.head<2>().cwiseAbs().maxCoeff());
    top_m = std::max(top_m, point.z());
  }
  return {heat_map({"Time spent, from above",
                    "east (m)",
                    "north (m)",
                    {},
                    true,
                    {{}, -edge_m, edge_m, -edge_m, edge_m}},
                   visited_W, 1),
          heat_map(
              {"Time spent, from the side", "east (m)", "up (m)", {}, false, {{}, -edge_m, edge_m, 0, top_m}},
              visited_W, 2)};
}

}  // namespace whimbrel::takeoff
