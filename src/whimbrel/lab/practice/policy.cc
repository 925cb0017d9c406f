#include "whimbrel/lab/practice/policy.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/flight/arrival.h"
#include "whimbrel/lab/evaluation.h"

namespace whimbrel::practice {
namespace {

constexpr double kArrived_m = 0.7;
constexpr double kWidestTurn_rad = radians(45);
constexpr double kFarthest_m = 40;  // Stands for a range that nothing answered.
constexpr int kLongestSide = 2048;

float distance_of(const std::optional<Range>& range) {
  return static_cast<float>(range ? std::min(range->distance_m, kFarthest_m) : kFarthest_m);
}

class PolicyPilot : public Skill {
 public:
  PolicyPilot(Policy policy, const Needs& needs, Goal goal)
      : policy_(std::move(policy)), needs_(needs), goal_(std::move(goal)) {}

  Needs needs() const override { return needs_; }

  Decision decide(const Observation& observation) override {
    if (seems_there(*observation.estimate, goal_)) return {.state = Decision::State::kArrived};
    const std::vector<float> action = policy_(Senses(observation, goal_));
    check_action(action);
    return {command_for(action, *observation.estimate, goal_)};
  }

 private:
  Policy policy_;
  Needs needs_;
  Goal goal_;
};

}  // namespace

Senses::Senses(const Observation& observation, const Goal& goal) : rgb(observation.frame->rgb) {
  const Estimate& estimate = *observation.estimate;
  const Vec3 angles = roll_pitch_yaw(estimate.X_WB.rotation);
  const Quat q_HW = from_roll_pitch_yaw(0, 0, -angles.z());  // H is level, and faces as the body does.
  Eigen::Map<Eigen::Matrix<float, kStateSize, 1>>(state.data())
      << (q_HW * way_to(goal, estimate.X_WB.position)).cast<float>(),
      (q_HW * estimate.velocity_W).cast<float>(), angles.head<2>().cast<float>(),
      static_cast<float>(estimate.angular_velocity_B.z()), distance_of(observation.range_down),
      distance_of(observation.range_forward);
  if (!observation.scan) return;
  scan_m.assign(kScanSize, kFarthest_m);
  for (const Scan::Beam& beam : observation.scan->beams) {
    float& nearest_m = scan_m[(std::lround(beam.angle_rad * kScanSize / (2 * kPi)) + kScanSize) % kScanSize];
    nearest_m = std::min(nearest_m, beam.distance_m);
  }
}

Needs needs_of(const std::string& skill, cv::Size image_size) {
  Needs needs = skill_maker(skill, "", {})({})->needs();
  if (!needs.camera) throw InputError("'{}' does not fly by sight", skill);
  if (image_size == cv::Size()) return needs;
  if (image_size.empty() || std::max(image_size.width, image_size.height) > kLongestSide)
    throw InputError("an image's sides must be from 1 to {}", kLongestSide);
  needs.camera->width = image_size.width;
  needs.camera->height = image_size.height;
  return needs;
}

void check_action(std::span<const float> action) {
  if (action.size() != kActionSize ||
      !std::ranges::all_of(action, [](float part) { return std::isfinite(part); }))
    throw InputError("an action is {} finite numbers: forward, left, up and turn", kActionSize);
}

VelocityCommand command_for(std::span<const float> action, const Estimate& estimate, const Goal& goal) {
  const Eigen::Vector4d shares = Eigen::Vector4f(action.data()).cast<double>().cwiseMax(-1).cwiseMin(1);
  const double yaw_rad = yaw_of(estimate.X_WB.rotation);
  const Vec3 velocity_H = goal.speed_m_s * shares.head<3>() / std::max(1.0, shares.head<3>().norm());
  return {from_roll_pitch_yaw(0, 0, yaw_rad) * velocity_H,
          wrap_angle(yaw_rad + kWidestTurn_rad * shares.w())};
}

bool seems_there(const Estimate& estimate, const Goal& goal) {
  return way_to(goal, estimate.X_WB.position).norm() < kArrived_m;
}

std::shared_ptr<Skill> fly_by(Policy policy, const Needs& needs, const Goal& goal) {
  return std::make_shared<PolicyPilot>(std::move(policy), needs, goal);
}

}  // namespace whimbrel::practice
