// The default policy's inputs and outputs, in the level frame H that has the starting heading.

#include <array>
#include <cmath>
#include <utility>

#include "whimbrel/skills/takeoff/wiring.h"

namespace whimbrel::takeoff {
namespace {

constexpr int kStateInputs = 22;
constexpr int kMostOutputs = 8;
constexpr double kQuickPushS = 0.025;
constexpr double kSlowPushS = 0.15;
constexpr double kThrustLagS = 0.04;
constexpr double kIntegralLeakS = 1.5;
constexpr double kLiftedMS = 0.15;
constexpr double kLiftedM = 0.25;

// Keeps small values sharp and large ones in range.
Vec3 squashed(const Vec3& value) { return value.array() / (1 + value.array().abs() / 4); }

class ContinuousWiring : public Wiring {
 public:
  explicit ContinuousWiring(const Options& options)
      : options_(options), most_lean_(std::tan(radians(options.max_tilt_deg))) {}

  int inputs() const override { return kStateInputs + 2 * outputs(); }
  int outputs() const override { return options_.control == Options::Control::kMotors ? options_.rotors : 3; }

  void begin(const Estimate& estimate, bool airborne) override {
    memory_ = {.q_WH = Quat(Eigen::AngleAxisd(yaw_of(estimate.X_WB.rotation), Vec3::UnitZ())),
               .lifted = airborne,
               .ground_z_m = estimate.X_WB.position.z(),
               .time_s = estimate.time_s};
    memory_.R_HW = memory_.q_WH.conjugate().toRotationMatrix();
    memory_.velocity_H = memory_.R_HW * estimate.velocity_W;
  }

  void sense(const Estimate& estimate, const Vec3& goal_W, std::span<float> inputs) override {
    Memory& m = memory_;
    const Quat q_HB = m.q_WH.conjugate() * estimate.X_WB.rotation;
    const Vec3 velocity_H = m.R_HW * estimate.velocity_W;
    const Vec3 error_H = m.R_HW * (goal_W - estimate.X_WB.position);
    const Vec3 up_H = q_HB * Vec3::UnitZ();

    // The ground's push is not wind, so nothing is learnt from it.
    const double step_s = estimate.time_s - m.time_s;
    if (m.lifted && step_s > 0) {
      const auto share = [&](double lag_s) { return step_s / (lag_s + step_s); };
      m.thrust += share(kThrustLagS) * (m.commanded_thrust - m.thrust);
      const Vec3 push_g = (velocity_H - m.velocity_H) / (step_s * kGravity) + Vec3::UnitZ() -
                          0.5 * m.thrust * (up_H + m.up_H);
      m.quick_push_g += share(kQuickPushS) * (push_g - m.quick_push_g);
      m.slow_push_g += share(kSlowPushS) * (push_g - m.slow_push_g);
      m.mean_error_H += share(kIntegralLeakS) * (error_H.cwiseMax(-0.3).cwiseMin(0.3) - m.mean_error_H);
    } else if (!m.lifted) {
      m.thrust = m.commanded_thrust;
    }
    m.lifted = m.lifted || velocity_H.z() > kLiftedMS || estimate.X_WB.position.z() > m.ground_z_m + kLiftedM;
    m.time_s = estimate.time_s;
    m.velocity_H = velocity_H;
    m.up_H = up_H;

    const double climb_m_s = wanted_climb_m_s(error_H.z());
    Eigen::Vector<double, kStateInputs> state;
    state << squashed({10 * error_H.x(), 10 * error_H.y(), 0.5 * climb_m_s}),
        squashed({4 * velocity_H.x(), 4 * velocity_H.y(), velocity_H.z() - climb_m_s}), 3 * up_H.head<2>(),
        std::copysign(4.0, q_HB.w()) * q_HB.z(), squashed(0.7 * estimate.angular_velocity_B),
        squashed(3 * m.quick_push_g), squashed(3 * m.slow_push_g), 10 * m.mean_error_H.head<2>(),
        3 * m.mean_error_H.z(), m.lifted ? 0 : 1;
    Eigen::Map<Eigen::Vector<float, kStateInputs>>(inputs.data()) = state.cast<float>();
    std::copy_n(m.actions.begin(), 2 * outputs(), inputs.begin() + kStateInputs);
  }

  void act(std::span<const float> action, Command& command) override {
    Memory& m = memory_;
    for (int i = 0; i < outputs(); ++i) {
      m.actions[outputs() + i] = std::exchange(m.actions[i], std::clamp(action[i], -2.F, 2.F));
    }
    if (options_.control == Options::Control::kMotors) {
      drive_motors(command);
    } else {
      command = attitude();
    }
  }

 private:
  struct Memory {
    Quat q_WH = Quat::Identity();
    bool lifted = false;
    double ground_z_m = 0;
    double time_s = 0;
    Eigen::Matrix3d R_HW = Eigen::Matrix3d::Identity();
    Vec3 velocity_H = Vec3::Zero();
    Vec3 up_H = Vec3::UnitZ();
    double commanded_thrust = 1;
    double thrust = 1;

    // The acceleration that thrust and gravity do not explain, smoothed two ways.
    Vec3 quick_push_g = Vec3::Zero();
    Vec3 slow_push_g = Vec3::Zero();
    Vec3 mean_error_H = Vec3::Zero();
    std::array<float, 2 * size_t{kMostOutputs}> actions{};  // The last, then the one before it.
  };

  // It stays level until it has lifted, since leaning on its legs could tip it over.
  AttitudeCommand attitude() {
    Memory& m = memory_;
    Vec2 lean = m.lifted ? Vec2(0.6 * m.actions[0], 0.6 * m.actions[1]) : Vec2::Zero();
    if (lean.norm() > most_lean_) lean *= most_lean_ / lean.norm();
    const Quat q_HB = Quat(1 + std::sqrt(1 + lean.squaredNorm()), -lean.y(), lean.x(), 0).normalized();
    m.commanded_thrust = std::clamp((1 + 0.4 * m.actions[2]) / std::max(m.up_H.z(), 0.6), 0.3, 1.8);
    return {m.q_WH * q_HB, m.commanded_thrust};
  }

  void drive_motors(Command& command) {
    if (!std::holds_alternative<MotorCommand>(command)) command = MotorCommand{};
    std::vector<double>& speeds = std::get<MotorCommand>(command).speeds;
    speeds.resize(options_.rotors);
    memory_.commanded_thrust = 0;
    for (int i = 0; i < options_.rotors; ++i) {
      speeds[i] = std::min(options_.hover_speed * (1 + 0.2 * memory_.actions[i]), 1.0);
      memory_.commanded_thrust += std::pow(speeds[i] / options_.hover_speed, 2) / options_.rotors;
    }
  }

  Options options_;
  double most_lean_;
  Memory memory_;
};

}  // namespace

std::unique_ptr<Wiring> make_continuous_wiring(const Options& options) {
  return std::make_unique<ContinuousWiring>(options);
}

}  // namespace whimbrel::takeoff
