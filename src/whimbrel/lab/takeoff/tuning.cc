// A search for the autopilot's gains, so that the policy is compared with the best PID and not a handy one.

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "whimbrel/core/progress.h"
#include "whimbrel/lab/takeoff/lab.h"

namespace whimbrel::takeoff {
namespace {

constexpr int kScreened = 600;
constexpr int kHardest = 75;
constexpr int kGenerations = 20;
constexpr int kCandidates = 14;
constexpr int kKept = 4;

using Exponents = Eigen::Array<double, 8, 1>;

AutopilotOptions scaled(AutopilotOptions gains, const Exponents& exponents) {
  int i = 0;
  for (double* gain :
       {&gains.horizontal.position_per_s, &gains.horizontal.velocity_per_s, &gains.horizontal.integral_per_s2,
        &gains.horizontal.derivative, &gains.derivative_filter_s, &gains.observer_per_s,
        &gains.vertical.velocity_per_s, &gains.max_acceleration_m_s2}) {
    *gain *= std::exp(exponents[i++]);
  }
  return gains;
}

// Only the hardest flights can set the 95th percentile, so only they are flown. The cost is the mean drift
// of the ranks round it, and a failed flight counts for more than any drift.
double cost_of(const Campaign& campaign, const std::vector<Scenario>& hardest,
               const AutopilotOptions& gains) {
  std::vector<double> drifts;
  double cost = 0;
  for (Scenario scenario : hardest) {
    scenario.sim.autopilot = gains;
    const Trial trial = fly_trial(scenario, campaign.make_skill(scenario.goal));
    drifts.push_back(episode_of(scenario, trial).peak_drift_m);
    if (trial.outcome != Outcome::kReached) cost += 0.01;
  }
  std::ranges::sort(drifts, std::greater());
  const auto round_it = std::span(drifts).subspan(kScreened / 40, kScreened / 20);
  return cost + std::reduce(round_it.begin(), round_it.end()) / static_cast<double>(round_it.size());
}

std::vector<Scenario> hardest_flights(Campaign campaign, const AutopilotOptions& gains) {
  campaign.request.seed = Random(campaign.request.seed, "tuning").bits();
  campaign.flights = kScreened;
  campaign.adjust = [&](Scenario& scenario) { scenario.sim.autopilot = gains; };
  const Flights flights = fly_flights(campaign);
  std::vector<int> order(kScreened);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int flight) { return flights.episodes[flight].peak_drift_m; });
  std::vector<Scenario> hardest;
  for (const int flight : std::span(order).first(kHardest)) {
    campaign.request.flight = flight;
    hardest.push_back(campaign.lab.scenario(campaign.request, {}));
  }
  return hardest;
}

}  // namespace

// The cross-entropy method, on the gains' logarithms.
AutopilotOptions tune_autopilot(const Campaign& campaign, const AutopilotOptions& start) {
  const std::vector<Scenario> hardest = hardest_flights(campaign, start);
  using Candidate = std::pair<double, Exponents>;
  std::vector<Candidate> candidates = {{cost_of(campaign, hardest, start), Exponents::Zero()}};
  Random random(campaign.request.seed, "gains");
  Exponents mean = Exponents::Zero();
  Exponents spread = Exponents::Constant(0.4);
  Progress progress("tuning", kGenerations);
  for (int generation = 0; generation < kGenerations; ++generation) {
    candidates.resize(1);
    for (int i = 0; i < kCandidates; ++i) {
      candidates.emplace_back(0, mean + spread * Exponents::NullaryExpr([&] { return random.normal(); }));
    }
    tbb::parallel_for(1, kCandidates + 1, [&](int i) {
      candidates[i].first = cost_of(campaign, hardest, scaled(start, candidates[i].second));
    });
    std::ranges::stable_sort(candidates, {}, &Candidate::first);
    Exponents sum = Exponents::Zero();
    Exponents squares = Exponents::Zero();
    for (const Candidate& kept : std::span(candidates).first(kKept)) {
      sum += kept.second;
      squares += (kept.second - mean).square();
    }
    mean = sum / kKept;
    spread = (0.7 * spread.square() + 0.3 * squares / kKept).sqrt();
    progress.advance(1, fmt::format("{:.4f} m", candidates.front().first));
  }
  const AutopilotOptions best = scaled(start, candidates.front().second);
  const AutopilotOptions::Gains& level = best.horizontal;
  log_info(fmt::format(
      "position {:.3g}, velocity {:.3g}, integral {:.3g}, derivative {:.3g}, its filter {:.3g} s, "
      "observer {:.3g}, vertical velocity {:.3g}, acceleration {:.3g} m/s2",
      level.position_per_s, level.velocity_per_s, level.integral_per_s2, level.derivative,
      best.derivative_filter_s, best.observer_per_s, best.vertical.velocity_per_s,
      best.max_acceleration_m_s2));
  return best;
}

}  // namespace whimbrel::takeoff
