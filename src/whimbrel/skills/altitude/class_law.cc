// The study's Algorithms 2 to 4.

#include <algorithm>

#include "whimbrel/skills/altitude/law.h"

namespace whimbrel::altitude {
namespace {

class ClassLaw : public Law {
 public:
  ClassLaw(const Goal& goal, const Options& options) : speed_m_s_(goal.speed_m_s), options_(options) {}

  Move move(const Sight& sight, const Situation& now) override {
    const Vec2 to_target = -now.X_RB.position.head<2>();
    if (to_target.norm() < 0.5) return {.state = Decision::State::kArrived, .status = "arrived"};
    // A detour keeps the route's heading until the target is as far aside as it is ahead.
    const bool detouring =
        options_.pass_around && to_target.x() > std::abs(to_target.y()) && to_target.x() > 1;
    const double yaw_rad = detouring ? 0 : yaw_towards(to_target);
    const Vec3 forward(std::cos(yaw_rad), std::sin(yaw_rad), 0);

    const float clear = 1 - sight.obstacle - sight.horizon;
    Move move{.yaw_rad = yaw_rad};
    if (clear >= std::max(sight.obstacle, sight.horizon)) {
      move.velocity_R = std::min(speed_m_s_, to_target.norm()) * forward;
      move.status = "forward";
    } else if (sight.horizon > sight.obstacle) {
      move.velocity_R.z() = -std::min(speed_m_s_, options_.descent_m_s);
      move.status = "down";
    } else if (options_.pass_around) {
      move.velocity_R = speed_m_s_ * forward.cross(Vec3::UnitZ());
      move.status = "right";
    } else {
      move.velocity_R.z() = std::min(speed_m_s_, options_.climb_m_s);
      move.status = "up";
    }
    return move;
  }

 private:
  double speed_m_s_;
  Options options_;
};

}  // namespace

std::unique_ptr<Law> make_class_law(const Goal& goal, const Options& options) {
  return std::make_unique<ClassLaw>(goal, options);
}

}  // namespace whimbrel::altitude
