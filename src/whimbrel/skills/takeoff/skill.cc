#include "whimbrel/skills/takeoff/skill.h"

#include <optional>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/takeoff/wiring.h"

namespace whimbrel {
namespace takeoff {
namespace {

constexpr double kSidestepMS = 1;
constexpr double kLostM = 3;        // The study's training area. No policy has been farther from its line.
constexpr double kLiftOffS = 8;     // Real autopilots take seconds to spin their motors up.
constexpr double kSureShare = 0.9;  // The estimate must be well inside the goal for the truth to be.
constexpr double kOvershootDeg = 9;
constexpr double kExtraHoldS = 0.1;

// The course of a take-off, whatever steers it.
class Takeoff : public Skill {
 public:
  Takeoff(Goal goal, const Options& options) : goal_(std::move(goal)), options_(options) {}

  Needs needs() const override { return {.decisions_per_s = options_.decisions_per_s, .launch_height_m = 0}; }

  Decision decide(const Observation& observation) override {
    const Vec3& p_W = observation.estimate->X_WB.position;
    const double now_s = observation.time_s;
    if (!start_s_) {
      start_s_ = outside_s_ = earlier_s_ = now_s;
      start_z_m_ = p_W.z();
      aim_W_ = {p_W.x(), p_W.y(), goal_.target_height_m.value_or(p_W.z() + kGoalHeightM)};
    }
    const bool high = std::abs(aim_W_.z() - p_W.z()) < kGoalRadiusM;
    const Vec2 left_W = goal_.target_W - aim_W_.head<2>();
    Vec2 sidestep_W = Vec2::Zero();
    if (high) sidestep_W = std::min({2 * left_W.norm(), kSidestepMS, goal_.speed_m_s}) * left_W.normalized();
    aim_W_.head<2>() += std::min(now_s - std::exchange(earlier_s_, now_s), 0.2) * sidestep_W;

    const Vec3 goal_W(goal_.target_W.x(), goal_.target_W.y(), aim_W_.z());
    const bool inside = (goal_W - p_W).norm() < kSureShare * kGoalRadiusM;
    if (!inside) outside_s_ = now_s;
    lifted_ = lifted_ || observation.airborne || p_W.z() > start_z_m_ + kGoalRadiusM;
    if (now_s - outside_s_ >= options_.hold_s + kExtraHoldS) return {.state = Decision::State::kArrived};
    if ((aim_W_ - p_W).head<2>().norm() > kLostM) return give_up("blown off its line");
    // An autopilot that overshoots its commands this far is swinging, and is safer left to itself.
    const bool leans = options_.control == Options::Control::kAttitude && !options_.by_autopilot;
    if (leans &&
        degrees(tilt_of(observation.estimate->X_WB.rotation)) > options_.max_tilt_deg + kOvershootDeg) {
      return give_up("swinging beyond its tilt limit");
    }
    if (!lifted_ && now_s - *start_s_ > kLiftOffS) return give_up("could not lift off");
    return {steer(observation, aim_W_, sidestep_W), Decision::State::kFlying,
            inside ? "holding" : "climbing"};
  }

 private:
  static Decision give_up(const char* reason) {
    return {.state = Decision::State::kGaveUp, .status = reason};
  }

  virtual Command steer(const Observation& observation, const Vec3& aim_W, const Vec2& sidestep_W) = 0;

  Goal goal_;
  Options options_;
  std::optional<double> start_s_;
  double start_z_m_ = 0;
  double earlier_s_ = 0;
  double outside_s_ = 0;
  bool lifted_ = false;
  Vec3 aim_W_ = Vec3::Zero();
};

class ByAutopilot : public Takeoff {
 public:
  using Takeoff::Takeoff;

 private:
  Command steer(const Observation& observation, const Vec3& aim_W, const Vec2& sidestep_W) override {
    // PX4 does not hold position under velocity commands, so this stands in for its position loop.
    constexpr double kPositionGainPerS = 0.95;
    const Vec3 error_W = aim_W - observation.estimate->X_WB.position;
    const Vec2 level_W = sidestep_W + kPositionGainPerS * error_W.head<2>();
    return VelocityCommand{{level_W.x(), level_W.y(), wanted_climb_m_s(error_W.z())}};
  }
};

class ByPolicy : public Takeoff {
 public:
  ByPolicy(TakeoffPolicy policy, const Goal& goal, const Options& options)
      : Takeoff(goal, options),
        policy_(std::move(policy)),
        wiring_(make_wiring(options)),
        actions_(options.control == Options::Control::kDiscrete ? 1 : wiring_->outputs()),
        inputs_(wiring_->inputs()) {}

 private:
  Command steer(const Observation& observation, const Vec3& aim_W, const Vec2& /*sidestep_W*/) override {
    if (!std::exchange(begun_, true)) wiring_->begin(*observation.estimate, observation.airborne);
    wiring_->sense(*observation.estimate, aim_W, inputs_);
    const std::vector<float> action = policy_(inputs_);
    if (action.size() != actions_)
      throw InputError("the action must hold {} numbers, not {}", actions_, action.size());
    Command command;
    wiring_->act(action, command);
    return command;
  }

  TakeoffPolicy policy_;
  std::unique_ptr<Wiring> wiring_;
  size_t actions_;
  std::vector<float> inputs_;
  bool begun_ = false;
};

TakeoffPolicy policy_of(std::shared_ptr<const Model> model, const Options& options) {
  model->require(ModelInfo::Kind::kPolicy);
  const std::unique_ptr<Wiring> wiring = make_wiring(options);
  if (model->info().input_size.width != wiring->inputs() ||
      std::ssize(model->act(std::vector<float>(wiring->inputs()))) != wiring->outputs()) {
    throw InputError("{} was trained for another kind of control; leave `control` and `rotors` as they were",
                     model->path().string());
  }
  return [model = std::move(model),
          discrete = options.control == Options::Control::kDiscrete](const std::vector<float>& inputs) {
    std::vector<float> action = model->act(inputs);
    if (discrete) action = {static_cast<float>(std::ranges::max_element(action) - action.begin())};
    return action;
  };
}

}  // namespace
}  // namespace takeoff

std::unique_ptr<Skill> make_takeoff_by_policy(TakeoffPolicy policy, const Goal& goal, const Config& options) {
  return std::make_unique<takeoff::ByPolicy>(std::move(policy), goal, takeoff::Options::parse(options));
}

std::unique_ptr<Skill> make_takeoff_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                          const Config& options) {
  const takeoff::Options parsed = takeoff::Options::parse(options);
  if (parsed.by_autopilot) return std::make_unique<takeoff::ByAutopilot>(goal, parsed);
  return std::make_unique<takeoff::ByPolicy>(takeoff::policy_of(std::move(model), parsed), goal, parsed);
}

}  // namespace whimbrel
