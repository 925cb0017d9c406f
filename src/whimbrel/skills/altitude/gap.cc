#include "whimbrel/skills/altitude/gap.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::altitude {
namespace {

constexpr float kOpenM = 10;
constexpr double kSameOpeningRad = radians(15);
constexpr double kLeastParallaxRad = radians(3.5);  // The deviation of the bearings.
constexpr int kMostFramesUnseen = 15;
constexpr double kFarthestM = 12;

// The bearings of the edges of each opening just above the horizon that has something on both sides.
std::vector<std::pair<double, double>> openings(const DepthBands& bands, const Pinhole& lens,
                                                const Pose& X_RC) {
  const int row = bands.rows / 2 - 2;
  const auto is_open = [&](int column) {
    const DepthBands::Band& band = bands.cells[row * bands.columns + column];
    return band.free_m > 0 && band.near_m > kOpenM;
  };
  // A cell is as near as the nearest thing in it, so an edge lies inside the last cell that is not open.
  const auto bearing = [&](int column) {
    const Vec3 ray =
        X_RC.rotation * lens.unproject((column + 0.5) * lens.width / bands.columns, 0.5 * lens.height);
    return yaw_towards(ray.head<2>());
  };
  std::vector<std::pair<double, double>> found;
  std::optional<int> last_shut;
  for (int column = 0; column < bands.columns; ++column) {
    if (is_open(column)) continue;
    if (bands.cells[row * bands.columns + column].near_m > kOpenM) {
      last_shut.reset();  // Out of view, or a guess.
      continue;
    }
    if (last_shut && column > *last_shut + 1) found.emplace_back(bearing(*last_shut), bearing(column));
    last_shut = column;
  }
  return found;
}

}  // namespace

void GapSurveyor::Edge::add(const Vec2& from, double bearing_rad) {
  const Vec2 across(-std::sin(bearing_rad), std::cos(bearing_rad));
  normal_matrix += across * across.transpose();
  moment += across * across.dot(from);
}

std::optional<Vec2> GapSurveyor::Edge::point() const {
  const double count = normal_matrix.trace();
  if (count < 8 || normal_matrix.determinant() < std::pow(count * kLeastParallaxRad, 2)) return std::nullopt;
  return normal_matrix.inverse() * moment;
}

void GapSurveyor::see(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC) {
  if (++frames_unseen_ > kMostFramesUnseen) {
    left_ = right_ = {};
    bearing_rad_.reset();
  }
  const auto found = openings(bands, lens, X_RC);
  const auto off_track = [&](const auto& edges) {
    return std::abs(0.5 * (edges.first + edges.second) - bearing_rad_.value_or(0));
  };
  const auto nearest = std::ranges::min_element(found, {}, off_track);
  if (nearest == found.end() || (bearing_rad_ && off_track(*nearest) > kSameOpeningRad)) return;
  frames_unseen_ = 0;
  bearing_rad_ = 0.5 * (nearest->first + nearest->second);
  const Vec2 eye = X_RC.position.head<2>();
  left_.add(eye, nearest->first);
  right_.add(eye, nearest->second);
  const std::optional<Vec2> left = left_.point();
  const std::optional<Vec2> right = right_.point();
  if (left && right && std::max(left->x(), right->x()) < eye.x() + kFarthestM &&
      std::min(left->x(), right->x()) > eye.x()) {
    gap_ = {*left, *right};
  }
}

}  // namespace whimbrel::altitude
