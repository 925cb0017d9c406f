#include "whimbrel/lab/identify/identify.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/identify/fit.h"
#include "whimbrel/lab/identify/replay.h"
#include "whimbrel/lab/text_table.h"

namespace whimbrel::identify {
namespace {

constexpr std::array kAxes = {"x", "y", "z"};
constexpr size_t kPlottedPoints = 1500;

// Only their ratios show in a log, and the fit does not model turning.
const std::vector<std::string> kNeverFitted = {"mass_kg", "top_speed_rad_s", "inertia_kg_m2",
                                               "torque_over_thrust_m"};

std::vector<FlightLog> part_of(std::vector<FlightLog> logs, bool last_quarter) {
  for (FlightLog& log : logs) {
    const auto boundary = 3 * std::ranges::count(log.samples, true, &Sample::in_flight) / 4;
    for (ptrdiff_t seen = 0; Sample& sample : log.samples) {
      if (sample.in_flight) sample.in_flight = (seen++ >= boundary) == last_quarter;
    }
  }
  return logs;
}

double root_mean_square(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value * value / static_cast<double>(values.size());
  return std::sqrt(sum);
}

Plot plot_of(const FlightLog& log, const Eigen::Matrix3Xd& predicted, int axis) {
  Plot plot{fmt::format("{}: specific force along {}", log.name, kAxes[axis]),
            "time (s)",
            "m/s²",
            {{"measured"}, {"predicted"}}};
  for (size_t i = 0; i < log.samples.size(); i += log.samples.size() / kPlottedPoints + 1) {
    if (!log.samples[i].in_flight) continue;
    for (Series& series : plot.series) series.x.push_back(log.samples[i].time_s);
    plot.series[0].y.push_back(log.samples[i].specific_force_B[axis]);
    plot.series[1].y.push_back(predicted(axis, static_cast<int>(i)));
  }
  return plot;
}

void add_parameters(const Fit& fit, Summary& summary) {
  Table table{"Parameters", {"key", "value", "uncertainty"}};
  std::vector<std::string> undetermined = kNeverFitted;
  for (const auto& [key, value, uncertainty] : fit.parameters) {
    table.rows.push_back({key, fmt::format("{:.4g}", value),
                          uncertainty ? fmt::format("{:.1f}%", 100 * *uncertainty) : "not determined"});
    summary.json["parameters"][key] = value;
    if (!uncertainty) undetermined.push_back(key);
  }
  summary.json["undetermined"] = undetermined;
  summary.json["thrust_over_weight"] = fit.airframe.top_thrust_over_weight();
  const std::string note = fmt::format(
      "Full thrust is {:.2f} times the weight. These are not determined from the logs, and keep the values "
      "of '{}': {}.",
      fit.airframe.top_thrust_over_weight(), fit.airframe.name, fmt::join(undetermined, ", "));
  summary.text = as_text(table) + "\n" + note + "\n";
  summary.sections.push_back({"The fitted vehicle", {table, Paragraph{note}}});
}

void add_scores(const Airframe& airframe, const std::vector<FlightLog>& tests, const std::string& title,
                Summary& summary) {
  Section section{"Predicted against measured"};
  Eigen::Array3d squared_error = Eigen::Array3d::Zero();
  Eigen::Array3d sum = Eigen::Array3d::Zero();
  Eigen::Array3d squares = Eigen::Array3d::Zero();
  double count = 0;
  OpenLoopErrors errors;
  for (const FlightLog& log : tests) {
    const Eigen::Matrix3Xd predicted = predict_specific_force({&airframe, 1}, log).front();
    for (int i = 0; i < std::ssize(log.samples); ++i) {
      if (!log.samples[i].in_flight) continue;
      const Eigen::Array3d measured = log.samples[i].specific_force_B;
      squared_error += (predicted.col(i).array() - measured).square();
      sum += measured;
      squares += measured.square();
      ++count;
    }
    add_open_loop_errors(airframe, log, errors);
    for (const int axis : {2, 0, 1}) section.figures.emplace_back(plot_of(log, predicted, axis));
  }
  const Eigen::Array3d error = (squared_error / count).sqrt();
  const Eigen::Array3d deviation = (squares / count - (sum / count).square()).max(0).sqrt();
  Table table{title, {"specific force", "RMS error (m/s2)", "its standard deviation", "ratio"}};
  for (const int axis : {2, 0, 1}) {
    table.rows.push_back({kAxes[axis], fmt::format("{:.3f}", error[axis]),
                          fmt::format("{:.3f}", deviation[axis]),
                          fmt::format("{:.2f}", error[axis] / deviation[axis])});
    summary.json[fmt::format("test_accel_{}_rmse", kAxes[axis])] = error[axis];
    summary.json[fmt::format("test_accel_{}_std", kAxes[axis])] = deviation[axis];
  }
  const double guided_m = root_mean_square(errors.with_measured_attitude_m);
  const double free_m = root_mean_square(errors.from_motors_alone_m);
  const double coasting_m = root_mean_square(errors.at_constant_velocity_m);
  summary.json["test_position_rmse_m"] = {{"with_measured_attitude", guided_m},
                                          {"from_motors_alone", free_m},
                                          {"at_constant_velocity", coasting_m}};
  const std::string note = fmt::format(
      "RMS position error after half a second: {:.3f} m with the measured attitude, {:.3f} m from the motors "
      "alone, and {:.3f} m at constant velocity.",
      guided_m, free_m, coasting_m);
  summary.text += "\n" + as_text(table) + "\n" + note;
  section.figures.insert(section.figures.begin(), {table, Paragraph{note}});
  summary.sections.push_back(std::move(section));
}

}  // namespace

Identified identify(const Airframe& base, const std::vector<FlightLog>& logs,
                    const std::vector<FlightLog>& tests) {
  const Fit fit = fit_airframe(base, logs);
  if (!(fit.airframe.top_thrust_over_weight() >= kLeastThrustOverWeight)) {
    throw JobError(
        "the fitted rotors lift only {:.2f} times the weight, too little to simulate; check motor_range",
        fit.airframe.top_thrust_over_weight());
  }
  Summary summary;
  add_parameters(fit, summary);
  if (tests.empty()) {
    add_scores(fit_airframe(base, part_of(logs, false)).airframe, part_of(logs, true),
               "On the last quarter of each flight, fitted to the rest", summary);
  } else {
    add_scores(fit.airframe, tests, "On the test flights", summary);
  }
  return {fit.airframe, summary};
}

}  // namespace whimbrel::identify
