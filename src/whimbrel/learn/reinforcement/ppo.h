#pragma once

#include <functional>
#include <span>

#include "whimbrel/core/environment.h"
#include "whimbrel/learn/reinforcement/mlp.h"

namespace whimbrel {

// Each environment given to `train_ppo` has this many copies. It is the unit of work for a thread.
constexpr int kPpoCopies = 64;

// A recipe's `train` section.
struct PpoSettings {
  static PpoSettings parse(const Config& config);

  int vehicles = 2048;  // A multiple of kPpoCopies.
  int rounds = 500;
  int steps = 16;  // That each vehicle takes in a round.
  int passes = 2;  // Over a round's samples.
  int batch_size = 2048;
  double learning_rate = 3e-3;  // It falls to zero in a straight line.
  double discount = 0.98;
  double gae_lambda = 0.9;
  double clip = 0.2;
  double exploration = 0.4;  // The actions' standard deviation at first.
  double entropy_bonus = 0;
  Config critic;  // Its layers. It sees the hints too.
};

// Proximal policy optimisation of a Gaussian policy whose mean is `actor`. The result does not depend on the
// number of threads. `after_round` gets that round's mean reward a step.
void train_ppo(Mlp& actor, std::span<Environment* const> environments, const PpoSettings& settings,
               Random random, const std::function<void(double)>& after_round);

}  // namespace whimbrel
