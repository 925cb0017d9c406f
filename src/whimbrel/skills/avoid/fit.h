#pragma once

#include "whimbrel/skills/avoid/ranging.h"

namespace whimbrel::avoid {

// Fits a solid to views, by Gauss-Newton with robust weights. Nearness is one over the range.
class Fit {
 public:
  static constexpr double kLeastNearness = 0.025;
  static constexpr double kMostNearness = 3;

  Fit(const View& newest, const std::optional<Solid>& earlier);
  void improve(std::span<const View> views);
  double nearness() const;
  // Views that disagree leave more doubt than their stated errors would.
  double nearness_deviation() const;
  Solid solid_at(double nearness) const;

 private:
  // Lengths are divided by the range from the newest view, which makes the tangent planes linear in these.
  enum Unknown { kAside, kUp, kRadius, kHalfHeight, kStretchCos, kStretchSin, kNearness, kUnknowns };
  using Vector = Eigen::Matrix<double, kUnknowns, 1>;
  using Matrix = Eigen::Matrix<double, kUnknowns, kUnknowns>;

  struct Residual {
    double value = 0;
    Vector slope = Vector::Zero();

    Residual plus(const Residual& other, double sign) const {
      return {(value + sign * other.value) / 2, (slope + sign * other.slope) / 2};
    }
  };

  Vec2 left_R() const;
  Vector at(double nearness) const;
  static Vector sane(Vector x);
  // From a view's camera to the centre.
  Vec3 towards(const View& view) const;
  // Half the greatest width that any view has shown. Cut edges alone would let the object grow without end.
  double widest_seen(std::span<const View> views) const;
  // How far the object reaches past a plane through the view's camera, with this unit normal.
  Residual reach_past(const View& view, const Vec3& normal_R, double girth = 1) const;
  // The angle by which the object overshoots an edge.
  Residual overshoot(const View& view, int side) const;
  void add_view(const View& view, bool newest);
  void add_depth(const View& view, double age_s);
  void add(const Residual& residual, double deviation);
  void add_robustly(const Residual& residual, double deviation);

  Vec3 anchor_R_;
  double newest_s_;
  Vec2 ahead_R_;
  Vector x_;
  Vector with_nearness_;  // The covariance of each unknown with the nearness.
  Matrix information_;
  Vector gradient_;
  double misfit_ = 0;
  double rows_ = 0;
};

}  // namespace whimbrel::avoid
