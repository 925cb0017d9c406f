// The default law: it keeps the map's frame still, and lets the mission fly in that.

#include "whimbrel/skills/stairs/mission.h"
#include "whimbrel/skills/stairs/scan_matcher.h"

namespace whimbrel::stairs {
namespace {

constexpr double kLongestWithoutGroundS = 3;
constexpr double kOwnBodyM = 0.2;

class MapLaw : public Law {
 public:
  MapLaw(Goal goal, const Options& options) : goal_(std::move(goal)), options_(options) {}

  bool watching() const override { return !mission_ || mission_->watching(); }

  void seek_landing() override {
    if (mission_) mission_->seek_landing();
  }

  Decision move(const Observation& observation, const std::optional<Look>& look) override {
    deskewer_.remember(*observation.estimate);
    if (!ground_seen_s_) ground_seen_s_ = observation.time_s;
    if (std::exchange(scan_s_, observation.scan->time_s) != observation.scan->time_s) take_scan(observation);
    if (observation.time_s > *ground_seen_s_ + kLongestWithoutGroundS)
      return give_up("the lidar does not see the floor");
    if (!mission_) return {.status = "looking for the floor"};

    const Pose X_MW = matcher_.map_from_estimate();
    if (look) mission_->see(Look{X_MW * look->X_WC, look->lens, look->boxes});
    Decision decision = mission_->step(observation.time_s, X_MW * observation.estimate->X_WB);
    auto& command = std::get<VelocityCommand>(decision.command);
    command.velocity_W = X_MW.rotation.conjugate() * command.velocity_W;
    if (command.yaw_rad) command.yaw_rad = wrap_angle(*command.yaw_rad - yaw_of(X_MW.rotation));
    return decision;
  }

 private:
  void take_scan(const Observation& observation) {
    Sweep sweep = deskewer_.place(*observation.scan, std::min(options_.radius_m, kOwnBodyM));
    if (options_.match_scans) matcher_.match(sweep);
    const Pose X_MW = matcher_.map_from_estimate();
    sweep.move_by(X_MW);
    std::optional<double> ground_z_m = ground_below(sweep);
    // A sonar hears the black ground that the lidar misses or sees past.
    if (const auto& range = observation.range_down;
        range && std::isfinite(range->distance_m) && range->distance_m > kOwnBodyM) {
      const double heard_z_m = (X_MW * range->X_WB * Vec3(0, 0, -range->distance_m)).z();
      if (!ground_z_m || heard_z_m > *ground_z_m + 0.3) ground_z_m = heard_z_m;
    }
    if (ground_z_m) {
      ground_seen_s_ = observation.time_s;
      ground_z_m_ = *ground_z_m;
      if (!mission_) mission_.emplace(Vec3(sweep.origin.x(), sweep.origin.y(), ground_z_m_), goal_, options_);
    }
    if (mission_) mission_->see(sweep, ground_z_m_);
  }

  Goal goal_;
  Options options_;
  Deskewer deskewer_;
  ScanMatcher matcher_;
  std::optional<Mission> mission_;
  std::optional<double> scan_s_;
  std::optional<double> ground_seen_s_;
  double ground_z_m_ = 0;
};

}  // namespace

std::unique_ptr<Law> make_map_law(const Goal& goal, const Options& options) {
  return std::make_unique<MapLaw>(goal, options);
}

}  // namespace whimbrel::stairs
