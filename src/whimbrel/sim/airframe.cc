#include "whimbrel/sim/airframe.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "whimbrel/core/config.h"
#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr double kWarmUpS = 15;

// The total thrust, and the torques in units of `arm_m` and of the rotors' drag torque, from each thrust.
Eigen::Matrix4Xd effectiveness(const std::vector<Rotor>& rotors, double arm_m) {
  Eigen::Matrix4Xd matrix(4, rotors.size());
  for (size_t i = 0; i < rotors.size(); ++i) {
    const Vec2 position = rotors[i].position_B / arm_m;
    matrix.col(static_cast<int>(i)) << 1, position.y(), -position.x(), -rotors[i].spin;
  }
  return matrix;
}

std::vector<Rotor> read_rotors(const Config& list) {
  std::vector<Rotor> rotors;
  for (const Config& item : list.items()) {
    item.allow_keys({"position_m", "spin"});
    const std::vector<double> position = item["position_m"].numbers(2, -10, 10);
    const bool clockwise = item["spin"].choice({"cw", "ccw"}) == "cw";
    rotors.push_back({{position[0], position[1]}, clockwise ? -1 : 1});
  }
  if (rotors.size() < 4 || rotors.size() > kMaxRotors)
    list.fail(fmt::format("give 4 to {} rotors", kMaxRotors));
  return rotors;
}

void check_controllable(const Airframe& airframe, const Config& file) {
  const Eigen::Matrix4Xd matrix = effectiveness(airframe.rotors, airframe.reach_m());
  const Eigen::Matrix4d gram = matrix * matrix.transpose() / static_cast<double>(airframe.rotors.size());
  if (!(gram.determinant() > 1e-5)) {
    file["rotors"].fail(
        "this layout cannot be controlled: thrust, roll, pitch and yaw are not independent. Spread the "
        "rotors round the centre, and let neighbours spin opposite ways");
  }
  const Eigen::VectorXd shares = airframe.mixer().col(0);
  if (shares.minCoeff() < 0.1 * shares.mean()) {
    file["rotors"].fail(
        "this layout cannot be controlled: to hover, a rotor would have to stop or push down. Measure the "
        "positions from the centre of mass, and balance the spins");
  }
  if (airframe.top_thrust_over_weight() < kLeastThrustOverWeight) {
    file["mass_kg"].fail(fmt::format(
        "the rotors lift only {:.2f} times this weight, and {} is the least that flies; check the mass, "
        "thrust_n_per_rad2_s2 and top_speed_rad_s",
        airframe.top_thrust_over_weight(), kLeastThrustOverWeight));
  }
}

}  // namespace

double ThrottleCurve::speed(double drive) const { return drive > 0 ? std::pow(drive, exponent) : 0; }

double ThrottleCurve::vigour(double volts, double running_s) const {
  const double charge = battery_v > 0 && volts > 0 ? std::pow(volts / battery_v, battery_exponent) : 1;
  return charge * (1 + cold_boost * std::exp(-running_s / kWarmUpS));
}

Airframe Airframe::with_mass(double new_mass_kg) const {
  Airframe other = *this;
  const double factor = new_mass_kg / mass_kg;
  other.inertia_kg_m2 *= factor;
  for (double* value : {&other.mass_kg, &other.rotor_inertia_kg_m2, &other.thrust_n_per_rad2_s2,
                        &other.rotor_drag_kg_per_rad, &other.side_drag_area_m2, &other.top_drag_area_m2}) {
    *value *= factor;
  }
  return other;
}

double Airframe::top_thrust_over_weight() const {
  const double rotor_n = thrust_n_per_rad2_s2 * top_speed_rad_s * top_speed_rad_s;
  return rotor_n / mixer().col(0).maxCoeff() / (mass_kg * kGravity);
}

double Airframe::hover_speed() const {
  const double rotor_n = mass_kg * kGravity / static_cast<double>(rotors.size());
  return std::sqrt(rotor_n / thrust_n_per_rad2_s2) / top_speed_rad_s;
}

double Airframe::hover_drag_per_s() const {
  return rotor_drag_kg_per_rad * static_cast<double>(rotors.size()) * hover_speed() * top_speed_rad_s /
         mass_kg;
}

double Airframe::reach_m() const {
  double arm_m = 0;
  for (const Rotor& rotor : rotors) arm_m = std::max(arm_m, rotor.position_B.norm());
  return arm_m + rotor_radius_m;
}

Eigen::MatrixX4d Airframe::mixer() const {
  const Eigen::Matrix4Xd matrix = effectiveness(rotors, 1);
  const Eigen::Matrix4d gram = matrix * matrix.transpose();
  Eigen::MatrixX4d inverse = matrix.transpose() * gram.inverse();
  inverse.col(3) /= torque_over_thrust_m;
  return inverse;
}

Airframe load_airframe(const std::string& name_or_path) {
  const fs::path path = find_resource("vehicles", name_or_path, ".yaml");
  const Config file = Config::load(path, "vehicles");
  file.allow_keys({"mass_kg", "inertia_kg_m2", "leg_m", "rotors", "rotor_radius_m", "rotor_inertia_kg_m2",
                   "thrust_n_per_rad2_s2", "torque_over_thrust_m", "top_speed_rad_s", "lag_up_s",
                   "lag_down_s", "throttle", "rotor_drag_kg_per_rad", "side_drag_area_m2", "top_drag_area_m2",
                   "rangefinder_m"});
  const std::vector<double> inertia = file["inertia_kg_m2"].numbers(3, 1e-8, 1e3);
  Airframe airframe{.name = path.stem().string(),
                    .mass_kg = file["mass_kg"].number(0.005, 500),
                    .inertia_kg_m2 = Vec3(inertia.data()),
                    .rotors = read_rotors(file["rotors"]),
                    .rotor_radius_m = file["rotor_radius_m"].number(0.005, 2),
                    .thrust_n_per_rad2_s2 = file["thrust_n_per_rad2_s2"].number(1e-12, 1),
                    .torque_over_thrust_m = file["torque_over_thrust_m"].number(1e-4, 1),
                    .top_speed_rad_s = file["top_speed_rad_s"].number(10, 1e5),
                    .lag_up_s = file["lag_up_s"].number(0.001, 0.5)};
  airframe.lag_down_s = airframe.lag_up_s;
  airframe.leg_m = 1.4 * airframe.rotor_radius_m;
  file.read("lag_down_s", airframe.lag_down_s, 0.001, 0.5);
  file.read("leg_m", airframe.leg_m, 0.01, 3);
  file.read("rotor_inertia_kg_m2", airframe.rotor_inertia_kg_m2, 0, 0.01 * inertia[2]);
  file.read("rotor_drag_kg_per_rad", airframe.rotor_drag_kg_per_rad, 0,
            5 * airframe.mass_kg / airframe.top_speed_rad_s);
  file.read("side_drag_area_m2", airframe.side_drag_area_m2, 0, 2 * airframe.mass_kg);
  file.read("top_drag_area_m2", airframe.top_drag_area_m2, 0, 2 * airframe.mass_kg);
  file.read("rangefinder_m", airframe.rangefinder_m, 0, 1000);
  const Config throttle = file["throttle"];
  throttle.allow_keys({"exponent", "battery_v", "battery_exponent", "cold_boost"});
  throttle.read("cold_boost", airframe.throttle.cold_boost, 0, 0.2);
  throttle.read("exponent", airframe.throttle.exponent, 0.1, 3);
  throttle.read("battery_v", airframe.throttle.battery_v, 0, 1000);
  throttle.read("battery_exponent", airframe.throttle.battery_exponent, 0, 3);
  check_controllable(airframe, file);
  return airframe;
}

std::string to_yaml(const Airframe& airframe) {
  const Vec3& inertia = airframe.inertia_kg_m2;
  std::string text =
      fmt::format("format: 1\nmass_kg: {:.6g}\ninertia_kg_m2: [{:.6g}, {:.6g}, {:.6g}]\nrotors:\n",
                  airframe.mass_kg, inertia.x(), inertia.y(), inertia.z());
  for (const Rotor& rotor : airframe.rotors) {
    text += fmt::format("  - {{position_m: [{:.6g}, {:.6g}], spin: {}}}\n", rotor.position_B.x(),
                        rotor.position_B.y(), rotor.spin > 0 ? "ccw" : "cw");
  }
  const auto add = [&](const char* key, double value) { text += fmt::format("{}: {:.6g}\n", key, value); };
  add("rotor_radius_m", airframe.rotor_radius_m);
  add("rotor_inertia_kg_m2", airframe.rotor_inertia_kg_m2);
  add("thrust_n_per_rad2_s2", airframe.thrust_n_per_rad2_s2);
  add("torque_over_thrust_m", airframe.torque_over_thrust_m);
  add("top_speed_rad_s", airframe.top_speed_rad_s);
  add("lag_up_s", airframe.lag_up_s);
  add("lag_down_s", airframe.lag_down_s);
  add("rotor_drag_kg_per_rad", airframe.rotor_drag_kg_per_rad);
  add("side_drag_area_m2", airframe.side_drag_area_m2);
  add("top_drag_area_m2", airframe.top_drag_area_m2);
  add("leg_m", airframe.leg_m);
  add("rangefinder_m", airframe.rangefinder_m);
  text += "throttle:\n";
  add("  exponent", airframe.throttle.exponent);
  add("  battery_v", airframe.throttle.battery_v);
  add("  battery_exponent", airframe.throttle.battery_exponent);
  add("  cold_boost", airframe.throttle.cold_boost);
  return text;
}

}  // namespace whimbrel
