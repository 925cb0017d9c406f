#include <fmt/format.h>

#include "whimbrel/lab/identify/flight_log.h"

namespace whimbrel::identify {
namespace {

std::vector<std::string> names_in(const Config& list, size_t fewest, size_t most) {
  std::vector<std::string> names;
  for (const Config& item : list.items()) names.push_back(item.text());
  if (names.size() < fewest || names.size() > most) {
    list.fail(fewest == most ? fmt::format("name {} columns", most)
                             : fmt::format("name {} to {} columns", fewest, most));
  }
  return names;
}

}  // namespace

Columns Columns::nanobench() {
  return {.time = "t",
          .position = {"px", "py", "pz"},
          .quaternion = {"qw", "qx", "qy", "qz"},
          .accelerometer = {"imu_acc_x", "imu_acc_y", "imu_acc_z"},
          .motors = {"motor_motor_m1", "motor_motor_m3", "motor_motor_m4", "motor_motor_m2"},
          .velocity = {"vx", "vy", "vz"},
          .battery = {"pwr_pm_vbat"},
          .accelerometer_unit_m_s2 = kGravity,
          .motor_full = 65535};
}

Columns Columns::parse(const Config& config) {
  config.allow_keys({"time", "time_unit", "position", "velocity", "quaternion_wxyz", "accelerometer",
                     "accelerometer_unit", "motors", "motor_range", "battery", "frames"});
  Columns columns{.time = config["time"].text(),
                  .position = names_in(config["position"], 3, 3),
                  .quaternion = names_in(config["quaternion_wxyz"], 4, 4),
                  .accelerometer = names_in(config["accelerometer"], 3, 3),
                  .motors = names_in(config["motors"], 4, kMaxRotors)};
  if (config["velocity"]) columns.velocity = names_in(config["velocity"], 3, 3);
  if (config["battery"]) columns.battery = {config["battery"].text()};
  const std::string time_unit = config["time_unit"] ? config["time_unit"].choice({"s", "ms", "us"}) : "s";
  columns.time_unit_s = time_unit == "s" ? 1 : time_unit == "ms" ? 1e-3 : 1e-6;
  if (config["accelerometer_unit"] && config["accelerometer_unit"].choice({"m/s2", "g"}) == "g") {
    columns.accelerometer_unit_m_s2 = kGravity;
  }
  const std::vector<double> range = config["motor_range"].numbers(2);
  if (range[1] <= range[0])
    config["motor_range"].fail("give the value for stopped, then the larger one for full");
  columns.motor_off = range[0];
  columns.motor_full = range[1];
  columns.north_east_down = config["frames"] && config["frames"].choice({"enu", "ned"}) == "ned";
  return columns;
}

}  // namespace whimbrel::identify
