#include "whimbrel/lab/identify/fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "whimbrel/lab/identify/replay.h"

namespace whimbrel::identify {
namespace {

constexpr int kIterations = 12;
constexpr double kNudge = 0.01;
constexpr double kPriorDeviation = 3;  // Of a logarithm: it only keeps an undetermined value finite.
constexpr double kMostUncertainty = 0.5;
constexpr double kOutlierDeviations = 4;
constexpr double kIndependentS = 0.5;  // Errors nearer in time than this are much the same error.

// Each is fitted as a logarithm.
struct Unknown {
  const char* key;
  double& (*field)(Airframe&);
  double least;
  double most;
};

std::vector<Unknown> unknowns_for(const Airframe& base) {
  const double mass = base.mass_kg;
  return {
      {"thrust_n_per_rad2_s2", [](Airframe& a) -> double& { return a.thrust_n_per_rad2_s2; }, 1e-12, 1},
      {"throttle.exponent", [](Airframe& a) -> double& { return a.throttle.exponent; }, 0.1, 3},
      {"throttle.battery_exponent", [](Airframe& a) -> double& { return a.throttle.battery_exponent; }, 0.01,
       3},
      {"throttle.cold_boost", [](Airframe& a) -> double& { return a.throttle.cold_boost; }, 0.002, 0.2},
      {"lag_up_s", [](Airframe& a) -> double& { return a.lag_up_s; }, 0.002, 0.5},
      {"lag_down_s", [](Airframe& a) -> double& { return a.lag_down_s; }, 0.002, 0.5},
      {"rotor_drag_kg_per_rad", [](Airframe& a) -> double& { return a.rotor_drag_kg_per_rad; },
       1e-3 * mass / base.top_speed_rad_s, 4 * mass / base.top_speed_rad_s},
      {"side_drag_area_m2", [](Airframe& a) -> double& { return a.side_drag_area_m2; }, 1e-3 * mass, mass},
      {"top_drag_area_m2", [](Airframe& a) -> double& { return a.top_drag_area_m2; }, 1e-3 * mass, mass},
  };
}

struct NormalEquations {
  Eigen::MatrixXd information;
  Eigen::VectorXd slope;
  double deviation = 0;  // Of the errors, outliers apart.
};

// Errors beyond a few `deviation`s, such as a bump, count only linearly (Huber's loss).
NormalEquations linearise(const Airframe& airframe, const std::vector<Unknown>& unknowns,
                          const std::vector<FlightLog>& logs, double deviation) {
  const auto count = std::ssize(unknowns);
  std::vector<Airframe> variants(count + 1, airframe);
  for (int i = 0; i < count; ++i) unknowns[i].field(variants[i]) *= std::exp(kNudge);
  NormalEquations equations{Eigen::MatrixXd::Zero(count, count), Eigen::VectorXd::Zero(count)};
  Eigen::Matrix3Xd jacobian(3, count);
  double total_s = 0;
  for (const FlightLog& log : logs) {
    const std::vector<Eigen::Matrix3Xd> forces = predict_specific_force(variants, log);
    for (int i = 1; i < std::ssize(log.samples); ++i) {
      if (!log.samples[i].in_flight) continue;
      const Vec3 error = forces.back().col(i) - log.samples[i].specific_force_B;
      for (int k = 0; k < count; ++k) jacobian.col(k) = (forces[k].col(i) - forces.back().col(i)) / kNudge;
      const double step_s = log.samples[i].time_s - log.samples[i - 1].time_s;
      const double weight = step_s * std::min(1.0, kOutlierDeviations * deviation / error.norm());
      equations.information += weight * jacobian.transpose().lazyProduct(jacobian);
      equations.slope += weight * jacobian.transpose().lazyProduct(error);
      equations.deviation += weight * error.squaredNorm() / 3;
      total_s += step_s;
    }
  }
  equations.deviation = std::max(std::sqrt(equations.deviation / total_s), 0.01);
  const double scale = 1 / (kIndependentS * equations.deviation * equations.deviation);
  equations.information *= scale;
  equations.slope *= scale;
  return equations;
}

// Gauss-Newton. Returns the standard deviations of the logarithms.
Eigen::VectorXd descend(Airframe& airframe, const std::vector<Unknown>& unknowns,
                        const std::vector<FlightLog>& logs) {
  const auto count = std::ssize(unknowns);
  for (const Unknown& one : unknowns)
    one.field(airframe) = std::clamp(one.field(airframe), one.least, one.most);
  Airframe start = airframe;
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(count, count);
  const double prior = 1 / (kPriorDeviation * kPriorDeviation);
  Eigen::MatrixXd covariance;
  double deviation = kGravity;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    NormalEquations equations = linearise(airframe, unknowns, logs, deviation);
    deviation = equations.deviation;
    for (int i = 0; i < count; ++i)
      equations.slope[i] += prior * std::log(unknowns[i].field(airframe) / unknowns[i].field(start));
    covariance = (equations.information + prior * identity).llt().solve(identity);
    const Eigen::VectorXd change = -covariance.lazyProduct(equations.slope);
    for (int i = 0; i < count; ++i) {
      double& value = unknowns[i].field(airframe);
      value =
          std::clamp(value * std::exp(std::clamp(change[i], -0.7, 0.7)), unknowns[i].least, unknowns[i].most);
    }
  }
  return covariance.diagonal().cwiseSqrt();
}

double mean_volts_in_flight(const std::vector<FlightLog>& logs) {
  double sum = 0;
  double count = 0;
  for (const FlightLog& log : logs) {
    for (const Sample& sample : log.samples) {
      sum += sample.in_flight ? sample.volts : 0;
      count += sample.in_flight ? 1 : 0;
    }
  }
  return sum / count;
}

}  // namespace

Fit fit_airframe(const Airframe& base, const std::vector<FlightLog>& logs) {
  Airframe given = base;
  given.throttle.battery_v = mean_volts_in_flight(logs);
  const std::vector<Unknown> all = unknowns_for(base);
  std::vector<Unknown> free = all;
  Fit fit{given};
  Eigen::VectorXd uncertainties = descend(fit.airframe, free, logs);
  // Holding the least certain one often settles another that it was standing in for. Thrust always stays.
  for (int worst = 0;
       free.size() > 1 && uncertainties.tail(free.size() - 1).maxCoeff(&worst) > kMostUncertainty;) {
    free[worst + 1].field(fit.airframe) = free[worst + 1].field(given);
    free.erase(free.begin() + worst + 1);
    uncertainties = descend(fit.airframe, free, logs);
  }
  for (const Unknown& one : all) {
    const auto found = std::ranges::find(free, one.key, &Unknown::key);
    fit.parameters.push_back({one.key, one.field(fit.airframe)});
    if (found != free.end()) fit.parameters.back().uncertainty = uncertainties[found - free.begin()];
  }
  return fit;
}

}  // namespace whimbrel::identify
