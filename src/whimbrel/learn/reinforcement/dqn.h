#pragma once

#include <functional>

#include "whimbrel/core/environment.h"
#include "whimbrel/learn/reinforcement/mlp.h"

namespace whimbrel {

// A recipe's `train` section.
struct DqnSettings {
  static DqnSettings parse(const Config& config);

  // A dueling network has one more output, the state's value, after the actions' advantages.
  int outputs(int choices) const { return choices + (dueling ? 1 : 0); }

  int episodes = 1000;
  int batch_size = 32;
  double learning_rate = 1e-3;
  double discount = 0.95;
  double epsilon_decay = 3e-4;  // Epsilon's excess over its floor shrinks by this share at each step.
  double least_epsilon = 0.01;
  int replay_size = 100'000;
  int target_period = 500;  // Steps between copies to the target network.
  bool double_q = false;
  bool dueling = false;
};

struct DqnEpisode {
  int actions = 0;
  int explored = 0;  // Of those, how many were random.
  double reward = 0;
};

// Deep Q-learning, with one update after each step of an environment that has one copy.
void train_dqn(Mlp& network, Environment& environment, const DqnSettings& settings, Random random,
               const std::function<void(const DqnEpisode&)>& after_episode);

}  // namespace whimbrel
