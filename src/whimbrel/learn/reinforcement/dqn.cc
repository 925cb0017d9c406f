#include "whimbrel/learn/reinforcement/dqn.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace whimbrel {
namespace {

using Ending = Environment::Ending;
constexpr double kLongestGradient = 10;

struct Transition {
  std::vector<float> before;
  std::vector<float> after;
  int action = 0;
  float reward = 0;
  Ending ending = Ending::kNone;
};

class Dqn {
 public:
  Dqn(Mlp& network, const Environment::Sizes& sizes, const DqnSettings& settings)
      : network_(network),
        target_(network),
        settings_(settings),
        sizes_(sizes),
        adam_(network.size(), kLongestGradient) {}

  int best_action(const std::vector<float>& row) {
    network_.forward(row.data(), sizes_.row(), 1, acting_);
    return best_of(acting_.output(0));
  }

  void remember(const Transition& transition) {
    if (std::ssize(replay_) < settings_.replay_size) replay_.emplace_back();
    replay_[steps_++ % settings_.replay_size] = transition;
    if (steps_ % settings_.target_period == 0) target_ = network_;
  }

  // One step down the Huber loss of the Bellman error.
  void learn(Random& random) {
    const int size = settings_.batch_size;
    if (std::ssize(replay_) < size) return;
    std::vector<const Transition*> batch(size);
    before_.clear();
    after_.clear();
    for (const Transition*& sample : batch) {
      sample = &random.pick(replay_);
      before_.insert(before_.end(), sample->before.begin(), sample->before.end());
      after_.insert(after_.end(), sample->after.begin(), sample->after.end());
    }
    target_.forward(after_.data(), sizes_.row(), size, valuing_);
    if (settings_.double_q) network_.forward(after_.data(), sizes_.row(), size, choosing_);
    network_.forward(before_.data(), sizes_.row(), size, learning_);
    for (int i = 0; i < size; ++i) {
      const int next = best_of((settings_.double_q ? choosing_ : valuing_).output(i));
      const double future = batch[i]->ending == Ending::kFailed ? 0 : value_of(valuing_.output(i), next);
      const double excess =
          value_of(learning_.output(i), batch[i]->action) - batch[i]->reward - settings_.discount * future;
      set_error(learning_.error(i), batch[i]->action,
                static_cast<float>(std::clamp(excess, -1.0, 1.0) / size));
    }
    gradient_.assign(network_.size(), 0);
    network_.backward(learning_, gradient_);
    network_.move_by(adam_.step(as_array(gradient_), settings_.learning_rate));
  }

 private:
  int best_of(std::span<const float> outputs) const {
    return static_cast<int>(std::max_element(outputs.begin(), outputs.begin() + sizes_.choices) -
                            outputs.begin());
  }

  double value_of(std::span<const float> outputs, int action) const {
    if (!settings_.dueling) return outputs[action];
    return outputs.back() + outputs[action] -
           std::reduce(outputs.begin(), outputs.end() - 1, 0.0) / sizes_.choices;
  }

  void set_error(std::span<float> errors, int action, float error) const {
    std::ranges::fill(errors, settings_.dueling ? -error / static_cast<float>(sizes_.choices) : 0);
    errors[action] += error;
    if (settings_.dueling) errors.back() = error;
  }

  Mlp& network_;
  Mlp target_;
  const DqnSettings& settings_;
  Environment::Sizes sizes_;
  Adam adam_;
  std::vector<Transition> replay_;
  size_t steps_ = 0;
  AlignedFloats before_;
  AlignedFloats after_;
  AlignedFloats gradient_;
  Mlp::Pass acting_;
  Mlp::Pass choosing_;
  Mlp::Pass valuing_;
  Mlp::Pass learning_;
};

}  // namespace

DqnSettings DqnSettings::parse(const Config& config) {
  config.allow_keys({"algorithm", "episodes", "batch_size", "learning_rate", "discount", "epsilon_decay",
                     "least_epsilon", "replay_size", "target_period", "double", "dueling"});
  DqnSettings settings;
  config.read("episodes", settings.episodes, 1, 1'000'000);
  config.read("batch_size", settings.batch_size, 1, 65'536);
  config.read("learning_rate", settings.learning_rate, 1e-7, 1);
  config.read("discount", settings.discount, 0, 0.9999);
  config.read("epsilon_decay", settings.epsilon_decay, 0, 1);
  config.read("least_epsilon", settings.least_epsilon, 0, 1);
  config.read("replay_size", settings.replay_size, settings.batch_size, 5'000'000);
  config.read("target_period", settings.target_period, 1, 1'000'000);
  config.read("double", settings.double_q);
  config.read("dueling", settings.dueling);
  return settings;
}

void train_dqn(Mlp& network, Environment& environment, const DqnSettings& settings, Random random,
               const std::function<void(const DqnEpisode&)>& after_episode) {
  const Environment::Sizes sizes = environment.sizes();
  Dqn dqn(network, sizes, settings);
  double excess_epsilon = 1 - settings.least_epsilon;
  Transition step{std::vector<float>(sizes.row()), std::vector<float>(sizes.row())};
  for (int i = 0; i < settings.episodes; ++i) {
    DqnEpisode episode;
    environment.restart(0, step.after);
    do {
      step.before = step.after;
      const bool explores = random.chance(settings.least_epsilon + excess_epsilon);
      excess_epsilon *= 1 - settings.epsilon_decay;
      step.action = explores ? random.integer(0, sizes.choices - 1) : dqn.best_action(step.before);
      const auto action = static_cast<float>(step.action);
      environment.step({&action, 1}, step.after, {&step.reward, 1}, {&step.ending, 1});
      dqn.remember(step);
      dqn.learn(random);
      episode = {episode.actions + 1, episode.explored + (explores ? 1 : 0), episode.reward + step.reward};
    } while (step.ending == Ending::kNone);
    after_episode(episode);
  }
}

}  // namespace whimbrel
