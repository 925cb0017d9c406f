#include "whimbrel/skills/avoid/fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace whimbrel::avoid {
namespace {

constexpr double kEdgePx = 0.8;
constexpr double kEdgeShare = 0.03;  // Of the box's size.
constexpr double kAttitude_rad = 0.006;
constexpr double kDelay_s = 0.02;
constexpr double kDrift_m_per_root_s = 0.06;
constexpr double kStretchShare = 0.25;
constexpr double kUsualNearness = 0.15;  // Per metre. With its deviation it allows 1.3 m to infinity.
constexpr double kNearnessDeviation = 0.3;
constexpr double kCorrelation = 1.3;  // A detector's errors in neighbouring frames are alike.

double squared(double value) { return value * value; }

}  // namespace

Fit::Fit(const View& newest, const std::optional<Solid>& earlier)
    : anchor_R_(newest.camera.X_RC.position), newest_s_(newest.camera.time_s) {
  const Box& box = newest.box;
  const Pinhole& lens = newest.camera.lens;
  const Vec3 ray_R =
      newest.camera.X_RC.rotation * lens.unproject((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const double level = std::max(ray_R.head<2>().norm(), 0.2);
  ahead_R_ = ray_R.head<2>().normalized();
  x_ << 0, ray_R.z() / level, box.width() / (2 * lens.focal_px() * level * level),
      box.height() / (2 * lens.focal_px() * level), 0, 0, kUsualNearness;
  if (newest.depth_m) x_[kNearness] = 1 / (*newest.depth_m * level);
  if (!earlier) return;
  const Vec2 offset_R = earlier->centre_R - anchor_R_.head<2>();
  if (offset_R.norm() < 1 / kMostNearness) return;
  ahead_R_ = offset_R.normalized();
  x_ << 0, (earlier->top_m + earlier->bottom_m) / 2 - anchor_R_.z(), earlier->radius_m,
      (earlier->top_m - earlier->bottom_m) / 2, earlier->stretch_m, 1;
  x_ /= offset_R.norm();
}

void Fit::improve(std::span<const View> views) {
  information_ = Matrix::Identity();
  gradient_.setZero();
  misfit_ = rows_ = 0;
  for (const View& view : views) add_view(view, &view == &views.back());
  for (const int stretch : {kStretchCos, kStretchSin})
    add({x_[stretch], Vector::Unit(stretch)}, kStretchShare * x_[kRadius]);
  if (const double most = 1.1 * widest_seen(views); x_[kRadius] > most)
    add({x_[kRadius] - most, Vector::Unit(kRadius)}, 0.03 * most);
  const double first = towards(views.front()).head<2>().norm();
  add({x_[kNearness] / first - kUsualNearness, Vector::Unit(kNearness) / squared(first)}, kNearnessDeviation);

  const Eigen::LLT<Matrix> solver(information_);
  x_ -= solver.solve(gradient_);
  with_nearness_ = solver.solve(Vector::Unit(kNearness));
  x_ = sane(at(std::clamp(x_[kNearness], kLeastNearness, kMostNearness)));
}

double Fit::nearness() const { return x_[kNearness]; }

double Fit::nearness_deviation() const {
  const double disagreement = std::max(1.0, misfit_ / std::max(rows_ - 4, 1.0));
  return std::min(kCorrelation * std::sqrt(with_nearness_[kNearness] * disagreement),
                  kNearnessDeviation * std::max(1.0, 2 * nearness()));
}

Solid Fit::solid_at(double nearness) const {
  const Vector x = sane(at(nearness)) / nearness;
  return {anchor_R_.head<2>() + ahead_R_ / nearness + x[kAside] * left_R(), x[kRadius],
          x.segment<2>(kStretchCos), anchor_R_.z() + x[kUp] - x[kHalfHeight],
          anchor_R_.z() + x[kUp] + x[kHalfHeight]};
}

Vec2 Fit::left_R() const { return {-ahead_R_.y(), ahead_R_.x()}; }

Fit::Vector Fit::at(double nearness) const {
  return x_ + with_nearness_ * ((nearness - x_[kNearness]) / with_nearness_[kNearness]);
}

Fit::Vector Fit::sane(Vector x) {
  x[kRadius] = std::clamp(x[kRadius], 0.002, 1.5);
  x[kHalfHeight] = std::max(x[kHalfHeight], 0.002);
  x.segment<2>(kStretchCos) /= std::max(1.0, x.segment<2>(kStretchCos).norm() / (0.6 * x[kRadius]));
  return x;
}

Vec3 Fit::towards(const View& view) const {
  const Vec2 level = ahead_R_ + x_[kAside] * left_R();
  return Vec3(level.x(), level.y(), x_[kUp]) - x_[kNearness] * (view.camera.X_RC.position - anchor_R_);
}

double Fit::widest_seen(std::span<const View> views) const {
  double widest = 0;
  for (const View& view : views) {
    const auto bearing_rad = [&](float u) { return std::atan(view.camera.lens.unproject(u, 0).y()); };
    const double half_rad = (bearing_rad(view.box.left) - bearing_rad(view.box.right)) / 2;
    widest = std::max(widest, std::sin(half_rad) * std::max(towards(view).norm(), 0.3));
  }
  return widest;
}

Fit::Residual Fit::reach_past(const View& view, const Vec3& normal_R, double girth) const {
  const Vec2 level = normal_R.head<2>();
  const double length = std::max(level.norm(), 1e-6);
  Vector slope;
  slope << level.dot(left_R()), normal_R.z(), girth * length, std::abs(normal_R.z()),
      girth * (squared(level.x()) - squared(level.y())) / length, girth * 2 * level.prod() / length,
      -normal_R.dot(view.camera.X_RC.position - anchor_R_);
  return {level.dot(ahead_R_) + slope.dot(x_), slope};
}

Fit::Residual Fit::overshoot(const View& view, int side) const {
  const Pinhole& lens = view.camera.lens;
  const Vec3 first = lens.unproject(view.box.left, view.box.top);
  const Vec3 last = lens.unproject(view.box.right, view.box.bottom);
  const std::array<Vec3, 4> outwards_C = {Vec3(-first.y(), 1, 0), Vec3(last.y(), -1, 0),
                                          Vec3(-first.z(), 0, 1), Vec3(last.z(), 0, -1)};
  Residual past = reach_past(view, view.camera.X_RC.rotation * outwards_C[side].normalized());
  const Vec3 line = towards(view);
  const double distance = std::max(line.norm(), 0.3);
  const Vec3 moved_R = view.camera.X_RC.position - anchor_R_;
  past.slope[kNearness] += past.value * line.dot(moved_R) / squared(distance);
  return {past.value / distance, past.slope / distance};
}

void Fit::add_view(const View& view, bool newest) {
  const Vec3 line = towards(view);
  const double distance = std::max(line.norm(), 0.3);
  const Vec2 bearing_R = line.head<2>().normalized();
  const double age_s = std::max(0.0, newest_s_ - view.camera.time_s);
  const double drift_rad = kDrift_m_per_root_s * std::sqrt(age_s) * x_[kNearness] / distance;
  const double shared =
      squared(kAttitude_rad) + squared(kDelay_s * view.camera.turn_rad_s) + squared(drift_rad);
  // A box is no oval, which shows the more the further round it one has gone.
  const double half_width_rad = std::min(0.3, view.box.width() / (2 * view.camera.lens.focal_px()));
  const double corners_rad = 0.3 * std::min(0.5, std::abs(bearing_R.dot(left_R()))) * half_width_rad;
  for (const int first : {kLeft, kTop}) {
    const double size_px = first == kLeft ? view.box.width() : view.box.height();
    const int across = kTop - first;
    const double partial = view.cut[across] || view.cut[across + 1] ? 1.7 : 1;
    const double own = squared(partial * (kEdgePx + kEdgeShare * size_px) / view.camera.lens.focal_px()) +
                       squared(first == kLeft ? corners_rad : corners_rad / 2);
    const std::array edges = {overshoot(view, first), overshoot(view, first + 1)};
    if (!view.cut[first] && !view.cut[first + 1]) {
      // An error of the pose moves both edges, and leaves the size, which is what looms.
      add_robustly(edges[0].plus(edges[1], 1), std::sqrt(own / 2));
      add_robustly(edges[0].plus(edges[1], -1), std::sqrt(own / 2 + shared));
      continue;
    }
    for (int i = 0; i < 2; ++i) {
      if (!view.cut[first + i] || edges[i].value < 0) {
        add_robustly(edges[i], std::sqrt(own + shared));
      } else if (newest) {
        add(edges[i], 0.03 + 0.4 * size_px / view.camera.lens.focal_px());
      }
    }
  }
  if (view.depth_m) add_depth(view, age_s);
}

void Fit::add_depth(const View& view, double age_s) {
  const Box& box = view.box;
  const Vec3 ray_R = view.camera.X_RC.rotation *
                     view.camera.lens.unproject((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const double range_m = *view.depth_m * ray_R.head<2>().norm();
  const Vec3 back_R = -Vec3(ray_R.x(), ray_R.y(), 0).normalized();
  Residual past = reach_past(view, back_R, 0.6);
  past.value += x_[kNearness] * range_m;
  past.slope[kNearness] += range_m;
  const double deviation = 0.04 + 0.5 * x_[kRadius] + kDrift_m_per_root_s * std::sqrt(age_s) * x_[kNearness];
  add(past, deviation * std::sqrt(std::max(1.0, std::abs(past.value) / deviation)));
}

void Fit::add(const Residual& residual, double deviation) {
  const Vector weighted = residual.slope / squared(deviation);
  information_.noalias() += weighted * residual.slope.transpose();
  gradient_ += weighted * residual.value;
}

void Fit::add_robustly(const Residual& residual, double deviation) {
  const double misfit = squared(residual.value / deviation);
  misfit_ += std::min(misfit, 16.0);
  ++rows_;
  add(residual, deviation * std::sqrt(1 + misfit / 8));
}

}  // namespace whimbrel::avoid
