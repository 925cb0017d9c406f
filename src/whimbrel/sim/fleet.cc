#include "whimbrel/sim/fleet.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/sim/fleet_kernels.h"

namespace whimbrel {
namespace {

template <size_t kCount, class Vector>
void put(FleetBlock::Several<kCount>& to, size_t lane, const Vector& values) {
  for (size_t i = 0; i < kCount; ++i) to[i][lane] = static_cast<float>(values[i]);
}

template <size_t kCount>
Eigen::Vector<double, kCount> get(const FleetBlock::Several<kCount>& from, size_t lane) {
  Eigen::Vector<double, kCount> values;
  for (size_t i = 0; i < kCount; ++i) values[i] = from[i][lane];
  return values;
}

double top_thrust_n(const Airframe& airframe) {
  return airframe.thrust_n_per_rad2_s2 * airframe.top_speed_rad_s * airframe.top_speed_rad_s;
}

FleetLayout layout_of(const Airframe& airframe) {
  FleetLayout layout{.rotors = static_cast<int>(airframe.rotors.size()),
                     .lag_s = static_cast<float>(0.5 * (airframe.lag_up_s + airframe.lag_down_s))};
  const Vec3& inertia = airframe.inertia_kg_m2;
  const Eigen::Vector4d units(airframe.mass_kg * kGravity, inertia.x(), inertia.y(), inertia.z());
  const Eigen::MatrixX4d mixer = airframe.mixer();
  for (int i = 0; i < layout.rotors; ++i) {
    const Rotor& rotor = airframe.rotors[i];
    FleetLayout::Motor& motor = layout.motors.at(i);
    motor = {static_cast<float>(rotor.position_B.x()), static_cast<float>(rotor.position_B.y()),
             static_cast<float>(rotor.spin)};
    for (int axis = 0; axis < 4; ++axis) {
      motor.mix[axis] = static_cast<float>(mixer(i, axis) * units[axis] / top_thrust_n(airframe));
    }
  }
  return layout;
}

}  // namespace

Fleet::Fleet(const Airframe& airframe, int count)
    : count_(count), layout_(layout_of(airframe)), blocks_((count + kBlockLanes - 1) / kBlockLanes) {
  // Spare lanes hold vehicles too, so that they compute ordinary numbers.
  for (int i = 0; i < std::ssize(blocks_) * kBlockLanes; ++i) {
    vary(i, airframe);
    place(i, {});
    set_floor(i, std::nullopt);
    aim(i, {.thrust_over_weight = 0});
  }
}

void Fleet::step(double step_s) {
  step_dynamics(layout_, blocks_.data(), count_, static_cast<float>(step_s));
}

void Fleet::control_attitude(double step_s) {
  step_attitude_control(layout_, blocks_.data(), count_, static_cast<float>(step_s));
}

void Fleet::vary(int vehicle, const Airframe& airframe, double attitude_gain_per_s) {
  const auto [block, lane] = locate(vehicle);
  const auto set = [&](FleetBlock::Lanes& to, double value) { to[lane] = static_cast<float>(value); };
  const Vec3& inertia = airframe.inertia_kg_m2;
  const Vec3 differences(inertia.y() - inertia.z(), inertia.z() - inertia.x(), inertia.x() - inertia.y());
  const double thrust = top_thrust_n(airframe);
  set(block.thrust_m_s2, thrust / airframe.mass_kg);
  put(block.torque_rad_s2, lane, thrust * Vec3(1, 1, airframe.torque_over_thrust_m).cwiseQuotient(inertia));
  put(block.euler_coupling, lane, differences.cwiseQuotient(inertia));
  put(block.rotor_momentum_rad_s, lane,
      airframe.rotor_inertia_kg_m2 * airframe.top_speed_rad_s * inertia.cwiseInverse());
  set(block.rotor_drag_per_s, airframe.rotor_drag_kg_per_rad * airframe.top_speed_rad_s / airframe.mass_kg);
  set(block.side_drag_per_m, airframe.side_drag_per_m());
  set(block.top_drag_per_m, 0.5 * kAirDensity * airframe.top_drag_area_m2 / airframe.mass_kg);
  set(block.spin_up_per_s, 1 / airframe.lag_up_s);
  set(block.spin_down_per_s, 1 / airframe.lag_down_s);
  set(block.attitude_gain_per_s, attitude_gain_per_s);
}

void Fleet::place(int vehicle, const BodyState& state) {
  const auto [block, lane] = locate(vehicle);
  put(block.position_W, lane, state.X_WB.position);
  put(block.q_WB, lane, state.X_WB.rotation.coeffs());
  put(block.velocity_W, lane, state.velocity_W);
  put(block.rate_B, lane, state.angular_velocity_B);
  put(block.earlier_rate_B, lane, state.angular_velocity_B);
  block.on_floor[lane] = 0;
  block.impact_m_s[lane] = 0;
}

void Fleet::move_to(int vehicle, const Vec3& position_W) {
  const auto [block, lane] = locate(vehicle);
  put(block.position_W, lane, position_W);
}

void Fleet::set_floor(int vehicle, const std::optional<Floor>& floor) {
  const auto [block, lane] = locate(vehicle);
  const Floor plane = floor.value_or(Floor(Vec3::Zero(), 1));
  put(block.floor_W, lane, plane.coeffs().cwiseProduct(Eigen::Vector4d(1, 1, 1, -1)));
}

void Fleet::set_wind(int vehicle, const Vec3& wind_W) {
  const auto [block, lane] = locate(vehicle);
  put(block.wind_W, lane, wind_W);
}

void Fleet::aim(int vehicle, const AttitudeCommand& target) {
  const auto [block, lane] = locate(vehicle);
  put(block.target_q_WB, lane, target.q_WB.coeffs());
  block.target_thrust_over_weight[lane] = static_cast<float>(target.thrust_over_weight);
}

void Fleet::command_rotors(int vehicle, std::span<const double> speeds) {
  if (std::ssize(speeds) != layout_.rotors) {
    throw InputError("{} motor speeds were sent to a vehicle with {} rotors; use the matching vehicle file",
                     speeds.size(), layout_.rotors);
  }
  const auto [block, lane] = locate(vehicle);
  for (int i = 0; i < layout_.rotors; ++i) {
    block.rotor_command[i][lane] = speeds[i] > 0 ? static_cast<float>(std::min(speeds[i], 1.0)) : 0;
  }
}

void Fleet::spin_rotors(int vehicle, std::span<const double> speeds) {
  command_rotors(vehicle, speeds);
  const auto [block, lane] = locate(vehicle);
  for (int i = 0; i < layout_.rotors; ++i) block.rotor_speed[i][lane] = block.rotor_command[i][lane];
}

BodyState Fleet::state(int vehicle) const {
  const auto [block, lane] = locate(vehicle);
  return {{get(block.position_W, lane), Quat(get(block.q_WB, lane))},
          get(block.velocity_W, lane),
          get(block.rate_B, lane)};
}

double Fleet::rotor_speed(int vehicle, int rotor) const {
  const auto [block, lane] = locate(vehicle);
  return block.rotor_speed[rotor][lane];
}

bool Fleet::on_floor(int vehicle) const {
  const auto [block, lane] = locate(vehicle);
  return block.on_floor[lane] != 0;
}

double Fleet::impact_m_s(int vehicle) const {
  const auto [block, lane] = locate(vehicle);
  return block.impact_m_s[lane];
}

}  // namespace whimbrel
