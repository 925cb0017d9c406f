#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "whimbrel/core/command.h"
#include "whimbrel/sim/fleet_block.h"

namespace whimbrel {

struct BodyState {
  Pose X_WB;
  Vec3 velocity_W = Vec3::Zero();
  Vec3 angular_velocity_B = Vec3::Zero();
};

// The plane in which the centre of mass lies when the vehicle stands.
using Floor = Eigen::Hyperplane<double, 3>;

constexpr double kAttitudeGainPerS = 6.5;

// The dynamics of one multirotor or of thousands, in single precision over SIMD lanes, on one thread.
// Each starts level at the origin, in still air, with its rotors stopped and no floor.
class Fleet {
 public:
  Fleet(const Airframe& airframe, int count);

  int size() const { return count_; }

  // One RK4 step of every vehicle.
  void step(double step_s);

  // The autopilot's inner loops (attitude, rate, mixer): sets every rotor command from the attitude
  // targets. Call it before each step.
  void control_attitude(double step_s);

  // This vehicle really has these masses, thrusts, lags and drags. Its rotor layout, and what its attitude
  // controller believes, stay those of the fleet.
  void vary(int vehicle, const Airframe& airframe, double attitude_gain_per_s = kAttitudeGainPerS);

  void place(int vehicle, const BodyState& state);
  void move_to(int vehicle, const Vec3& position_W);
  void set_floor(int vehicle, const std::optional<Floor>& floor);
  void set_wind(int vehicle, const Vec3& wind_W);
  void aim(int vehicle, const AttitudeCommand& target);

  // Speeds are shares of the top speed, and are clamped to [0, 1]. `spin` gets there at once.
  void command_rotors(int vehicle, std::span<const double> speeds);
  void spin_rotors(int vehicle, std::span<const double> speeds);

  BodyState state(int vehicle) const;
  double rotor_speed(int vehicle, int rotor) const;
  bool on_floor(int vehicle) const;
  double impact_m_s(int vehicle) const;

 private:
  std::pair<FleetBlock&, size_t> locate(size_t vehicle) {
    return {blocks_[vehicle / kBlockLanes], vehicle % kBlockLanes};
  }
  std::pair<const FleetBlock&, size_t> locate(size_t vehicle) const {
    return {blocks_[vehicle / kBlockLanes], vehicle % kBlockLanes};
  }

  int count_;
  FleetLayout layout_;
  std::vector<FleetBlock> blocks_;
};

// RK4 steps a second on one core, with motor lag and drag and no autopilot, of vehicles that tumble and
// climb through wind. It runs for about `duration_s` of processor time.
double measure_physics_steps_per_s(double duration_s = 1);

}  // namespace whimbrel
