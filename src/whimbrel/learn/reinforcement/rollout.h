#pragma once

#include <vector>

#include "whimbrel/learn/reinforcement/ppo.h"

namespace whimbrel {

struct GaussianPolicy {
  Mlp& actor;
  Mlp critic;
  Eigen::ArrayXf log_deviation;
};

// One round of one environment's experience.
class Rollout {
 public:
  Rollout(Environment& environment, const PpoSettings& settings, Random random);

  // Goes on from where the last round stopped.
  void collect(const GaussianPolicy& policy);

  const float* rows(int step) const { return rows_.col(step).data(); }
  const float* actions(int step) const { return actions_.col(step).data(); }

  // A column for each step.
  using Samples = Eigen::Array<float, kPpoCopies, Eigen::Dynamic>;
  Samples log_densities;
  Samples rewards;
  Samples values;
  Samples advantages;

 private:
  void choose_actions(const GaussianPolicy& policy, int step);
  void estimate_advantages();

  Environment& environment_;
  const PpoSettings& settings_;
  Environment::Sizes sizes_;
  Random random_;
  Eigen::ArrayXXf rows_;
  Eigen::ArrayXXf actions_;
  std::vector<Environment::Ending> endings_;
  Mlp::Pass actor_pass_;
  Mlp::Pass critic_pass_;
};

}  // namespace whimbrel
