#include "whimbrel/lab/identify/flight_log.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/csv.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel::identify {
namespace {

constexpr double kRunningDrive = 0.05;
constexpr double kClearanceM = 0.05;
constexpr double kMarginS = 0.1;  // Kept clear of the ground's jolts, on either side.
constexpr double kLongestGapS = 0.15;
constexpr double kLeastFlightS = 2;
constexpr double kLargestReading = 1e9;  // Some loggers write the largest float for a missing value.

// The battery sags with every twitch of the motors. That belongs to the throttle curve, and the slow fall
// of its charge to the voltage.
constexpr double kVoltageLagS = 0.35;

bool is_running(const Sample& sample) { return std::ranges::max(sample.drives) > kRunningDrive; }

Sample sample_of(const CsvRow& row, const Columns& columns, const fs::path& path) {
  const double* next = row.values.data();
  const auto take = [&](size_t count) { return std::exchange(next, next + count); };
  Sample sample{.time_s = *take(1) * columns.time_unit_s};
  Pose& X_WB = sample.state.X_WB;
  X_WB.position = Vec3(take(3));
  const double* q = take(4);
  X_WB.rotation = Quat(q[0], q[1], q[2], q[3]);
  if (std::abs(X_WB.rotation.norm() - 1) > 0.1) {
    throw InputError("{}:{}: the quaternion's length is {:.3g}, not 1; check its columns", path.string(),
                     row.line, X_WB.rotation.norm());
  }
  X_WB.rotation.normalize();
  sample.specific_force_B = Vec3(take(3)) * columns.accelerometer_unit_m_s2;
  for (const std::string& motor : columns.motors) {
    const double drive = (*take(1) - columns.motor_off) / (columns.motor_full - columns.motor_off);
    if (drive > 1.2)
      throw InputError("{}:{}: '{}' is above motor_range; correct the range", path.string(), row.line, motor);
    sample.drives.push_back(std::clamp(drive, 0.0, 1.0));
  }
  if (!columns.velocity.empty()) sample.state.velocity_W = Vec3(take(3));
  if (!columns.battery.empty()) sample.volts = *take(1);
  if (columns.north_east_down) {
    const Quat q_WN(0, std::sqrt(0.5), std::sqrt(0.5), 0);
    const Quat q_FB(0, 1, 0, 0);
    sample.state = {{q_WN * X_WB.position, q_WN * X_WB.rotation * q_FB}, q_WN * sample.state.velocity_W};
    sample.specific_force_B = q_FB * sample.specific_force_B;
  }
  return sample;
}

void derive_signals(std::vector<Sample>& samples, bool has_velocity) {
  const double start_s = samples.front().time_s;
  for (Sample& sample : samples) sample.time_s -= start_s;
  // A log that begins in flight has warm motors.
  if (is_running(samples.front())) samples.front().running_s = 1e3;
  for (size_t i = 1; i < samples.size(); ++i) {
    const Sample& before = samples[i - 1];
    const Sample& after = samples[std::min(i + 1, samples.size() - 1)];
    Sample& now = samples[i];
    const double step_s = now.time_s - before.time_s;
    now.volts += (before.volts - now.volts) * std::exp(-step_s / kVoltageLagS);
    now.running_s = std::max(0.0, before.running_s + (is_running(now) ? step_s : -step_s));
    const double span_s = after.time_s - before.time_s;
    const Eigen::AngleAxisd turn(before.state.X_WB.rotation.conjugate() * after.state.X_WB.rotation);
    now.state.angular_velocity_B = turn.axis() * turn.angle() / span_s;
    if (!has_velocity)
      now.state.velocity_W = (after.state.X_WB.position - before.state.X_WB.position) / span_s;
  }
}

// The ground is wherever the motors last stood still, and wherever they next do.
void mark_flight(std::vector<Sample>& samples) {
  const auto sweep = [](const auto& first, const auto& last) {
    double ground_z_m = -1e9;
    double grounded_s = first->time_s;
    for (auto sample = first, before = first; sample != last; before = sample++) {
      const double z_m = sample->state.X_WB.position.z();
      if (!is_running(*sample)) ground_z_m = z_m;
      const bool level_with_ground = std::abs(z_m - ground_z_m) < kClearanceM;
      if (level_with_ground || std::abs(sample->time_s - before->time_s) > kLongestGapS)
        grounded_s = sample->time_s;
      if (std::abs(sample->time_s - grounded_s) < kMarginS) sample->in_flight = false;
    }
  };
  for (Sample& sample : samples) sample.in_flight = true;
  sweep(samples.begin(), samples.end());
  sweep(samples.rbegin(), samples.rend());
}

void check_flight(const std::vector<Sample>& samples, const fs::path& path) {
  double flight_s = 0;
  double lift_m_s = 0;
  for (size_t i = 1; i < samples.size(); ++i) {
    if (!samples[i].in_flight) continue;
    const double step_s = samples[i].time_s - samples[i - 1].time_s;
    flight_s += step_s;
    lift_m_s += step_s * (samples[i].state.X_WB.rotation * samples[i].specific_force_B).z();
  }
  if (flight_s < kLeastFlightS) {
    throw InputError(
        "{} holds less than {} s of flight with ten rows a second; check time_unit and motor_range",
        path.string(), kLeastFlightS);
  }
  if (std::abs(lift_m_s / flight_s / kGravity - 1) > 0.3) {
    throw InputError(
        "{}: in flight the accelerometer averages {:.3g} m/s2 upwards, not 9.8; check accelerometer_unit, "
        "frames and the quaternion's order",
        path.string(), lift_m_s / flight_s);
  }
}

}  // namespace

FlightLog read_flight_log(const fs::path& path, const Columns& columns) {
  std::vector<std::string> names = {columns.time};
  for (const auto* group : {&columns.position, &columns.quaternion, &columns.accelerometer, &columns.motors,
                            &columns.velocity, &columns.battery}) {
    names.insert(names.end(), group->begin(), group->end());
  }
  FlightLog log{path.filename().string()};
  size_t incomplete = 0;
  for (const CsvRow& row : read_csv_numbers(path, names, "say which columns to read with --columns")) {
    if (!std::ranges::all_of(row.values, [](double value) { return std::isfinite(value); })) {
      ++incomplete;
      continue;
    }
    for (size_t i = 1; i < names.size(); ++i) {
      if (std::abs(row.values[i]) > kLargestReading)
        throw InputError("{}:{}: {} in column '{}' is no reading; correct it or empty the cell",
                         path.string(), row.line, row.values[i], names[i]);
    }
    Sample sample = sample_of(row, columns, path);
    if (!log.samples.empty() && sample.time_s < log.samples.back().time_s) {
      throw InputError("{}:{}: time runs backwards; sort the rows, or split the flights into files",
                       path.string(), row.line);
    }
    if (log.samples.empty() || sample.time_s > log.samples.back().time_s)
      log.samples.push_back(std::move(sample));
  }
  if (incomplete > 0)
    log_warning(fmt::format("{}: left out {} rows that lack a value", path.string(), incomplete));
  if (!log.samples.empty()) {
    derive_signals(log.samples, !columns.velocity.empty());
    mark_flight(log.samples);
  }
  check_flight(log.samples, path);
  return log;
}

}  // namespace whimbrel::identify
