// The study's inputs and outputs: four poses in, and one of eight moves out.

#include <array>
#include <cmath>

#include "whimbrel/skills/takeoff/wiring.h"

namespace whimbrel::takeoff {
namespace {

constexpr int kPoseSize = 7;
constexpr int kPoses = 4;
constexpr double kTurnRad = radians(5);

struct Move {
  double thrust;
  double turn;
  double pitch;
  double roll;
};

// Up, down, yaw, pitch and roll, in the study's order.
constexpr std::array<Move, 8> kMoves = {{{1.3, 0, 0, 0},
                                         {0.7, 0, 0, 0},
                                         {1, 1, 0, 0},
                                         {1, -1, 0, 0},
                                         {1, 0, 1, 0},
                                         {1, 0, -1, 0},
                                         {1, 0, 0, 1},
                                         {1, 0, 0, -1}}};

class StudyWiring : public Wiring {
 public:
  explicit StudyWiring(const Options& options) : tilt_rad_(radians(options.max_tilt_deg)) {}

  int inputs() const override { return kPoses * kPoseSize; }
  int outputs() const override { return kMoves.size(); }

  void begin(const Estimate& estimate, bool /*airborne*/) override {
    yaw_rad_ = yaw_of(estimate.X_WB.rotation);
    q_HW_ = from_roll_pitch_yaw(0, 0, -yaw_rad_);
    fresh_ = true;
  }

  void sense(const Estimate& estimate, const Vec3& goal_W, std::span<float> inputs) override {
    Quat q_HB = q_HW_ * estimate.X_WB.rotation;
    if (q_HB.w() < 0) q_HB.coeffs() *= -1;
    upright_ = std::max((q_HB * Vec3::UnitZ()).z(), 0.6);
    Eigen::Vector<double, kPoseSize> pose;
    pose << q_HW_ * (estimate.X_WB.position - goal_W), q_HB.w(), q_HB.vec();
    for (int i = kPoses - 1; i >= 0; --i) {
      poses_.col(i) = fresh_ || i == 0 ? pose.cast<float>().eval() : poses_.col(i - 1).eval();
    }
    fresh_ = false;
    std::copy_n(poses_.data(), poses_.size(), inputs.begin());
  }

  void act(std::span<const float> action, Command& command) override {
    const Move& move = kMoves.at(static_cast<size_t>(action[0]));
    yaw_rad_ += move.turn * kTurnRad;
    command = AttitudeCommand{from_roll_pitch_yaw(move.roll * tilt_rad_, move.pitch * tilt_rad_, yaw_rad_),
                              move.thrust / upright_};
  }

 private:
  double tilt_rad_;
  double yaw_rad_ = 0;
  Quat q_HW_ = Quat::Identity();
  double upright_ = 1;
  bool fresh_ = true;
  Eigen::Matrix<float, kPoseSize, kPoses> poses_ = decltype(poses_)::Zero();
};

}  // namespace

std::unique_ptr<Wiring> make_study_wiring(const Options& options) {
  return std::make_unique<StudyWiring>(options);
}

}  // namespace whimbrel::takeoff
