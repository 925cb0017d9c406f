// The study's law: forward, up, hover, and on to the next step, by three of the lidar's distances.

#include <algorithm>

#include "whimbrel/core/scan.h"
#include "whimbrel/skills/stairs/law.h"

namespace whimbrel::stairs {
namespace {

constexpr double kFrontM = 0.8;  // The study's distance r, which it does not give; it starts this far away.
constexpr double kFloorM = 0.45;
constexpr double kCeilingM = 0.5;
constexpr double kStepM = 0.15;
constexpr double kHoverS = 1;
constexpr double kSearchS = 5;
constexpr double kAlignedRad = radians(6);

class StepLaw : public Law {
 public:
  StepLaw(Goal goal, const Options& options) : goal_(std::move(goal)), options_(options) {}

  bool watching() const override { return stage_ == Stage::kSearch; }

  Decision move(const Observation& observation, const std::optional<Look>& look) override {
    const Vec3& p_W = observation.estimate->X_WB.position;
    const Scan& scan = *observation.scan;
    const double floor_m = distance_towards(scan, 0);
    const bool blocked = distance_towards(scan, kPi / 2) < kFrontM || floor_m < kFloorM;
    if (!yaw_rad_) {
      yaw_rad_ = yaw_of(observation.estimate->X_WB.rotation);
      enter(Stage::kSearch, observation);
      if (goal_.target_height_m.value_or(p_W.z()) < p_W.z() - floor_m - 0.5)
        return give_up("the study's law only climbs");
    }
    const Vec2 ahead_W = direction_of(*yaw_rad_);
    switch (stage_) {
      case Stage::kSearch:
        if (look && faces_stairs(*look, observation)) enter(Stage::kForward, observation);
        if (observation.time_s > since_s_ + kSearchS) return give_up("no stairs in sight");
        return order(Vec3::Zero(), "looking for stairs");
      case Stage::kForward:
        if ((goal_.target_W - p_W.head<2>()).dot(ahead_W) < 0) return finish(p_W, floor_m);
        if (!blocked) return order(goal_.speed_m_s * Vec3(ahead_W.x(), ahead_W.y(), 0), "forward");
        enter(Stage::kUp, observation);
        [[fallthrough]];
      case Stage::kUp:
        if (distance_towards(scan, kPi) < kCeilingM) return give_up("no room to pass");
        if (p_W.z() < from_z_m_ + kStepM) return order({0, 0, goal_.speed_m_s}, "up");
        enter(Stage::kHover, observation);
        [[fallthrough]];
      case Stage::kHover:
        if (observation.time_s > since_s_ + kHoverS) enter(Stage::kForward, observation);
    }
    return order(Vec3::Zero(), "hovering");
  }

 private:
  enum class Stage { kSearch, kForward, kUp, kHover };

  void enter(Stage stage, const Observation& observation) {
    stage_ = stage;
    since_s_ = observation.time_s;
    from_z_m_ = observation.estimate->X_WB.position.z();
  }

  Decision order(const Vec3& velocity_W, const char* status) const {
    return {.command = VelocityCommand{velocity_W, yaw_rad_}, .status = status};
  }

  // Until the box is dead ahead, it turns towards it.
  bool faces_stairs(const Look& look, const Observation& observation) {
    if (look.boxes.empty() || look.boxes.front().score < options_.min_score) return false;
    const Box& box = look.boxes.front().box;
    const Vec3 ray_W =
        look.X_WC.rotation * look.lens.unproject((box.left + box.right) / 2, (box.top + box.bottom) / 2);
    const double bearing_rad = yaw_towards(ray_W.head<2>());
    if (std::abs(wrap_angle(bearing_rad - yaw_of(observation.estimate->X_WB.rotation))) < kAlignedRad)
      return true;
    yaw_rad_ = bearing_rad;
    return false;
  }

  Decision finish(const Vec3& p_W, double floor_m) const {
    const double floor_z_m = p_W.z() - floor_m;
    const bool there = (goal_.target_W - p_W.head<2>()).norm() < 1 &&
                       goal_.target_height_m.value_or(floor_z_m) < p_W.z() + 1;
    return there ? Decision{.state = Decision::State::kArrived}
                 : give_up("the target is not straight up these stairs");
  }

  Goal goal_;
  Options options_;
  Stage stage_ = Stage::kSearch;
  std::optional<double> yaw_rad_;
  double since_s_ = 0;
  double from_z_m_ = 0;
};

}  // namespace

std::unique_ptr<Law> make_step_law(const Goal& goal, const Options& options) {
  return std::make_unique<StepLaw>(goal, options);
}

}  // namespace whimbrel::stairs
