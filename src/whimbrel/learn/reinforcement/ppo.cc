#include "whimbrel/learn/reinforcement/ppo.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "whimbrel/learn/reinforcement/rollout.h"

namespace whimbrel {
namespace {

constexpr int kTilesPerShare = 8;
constexpr double kLongestGradient = 0.5;

// One step of one environment. Its copies are independent, so shuffling whole tiles is as good as shuffling
// samples, and nothing needs to be gathered.
struct Tile {
  const Rollout* rollout;
  int step;
};

// The gradient of a fixed part of a batch. Parts are added in order, whichever threads made them.
struct Share {
  AlignedFloats actor;
  AlignedFloats critic;
  Eigen::ArrayXf log_deviation;
  Mlp::Pass actor_pass;
  Mlp::Pass critic_pass;
};

class Ppo {
 public:
  Ppo(Mlp& actor, const Environment::Sizes& sizes, const PpoSettings& settings, const Random& random)
      : settings_(settings),
        sizes_(sizes),
        policy_{actor, Mlp(settings.critic, sizes.row(), 1, 1, random.fork("critic")),
                Eigen::ArrayXf::Constant(sizes.actions, static_cast<float>(std::log(settings.exploration)))},
        actor_adam_(actor.size(), kLongestGradient),
        critic_adam_(policy_.critic.size(), kLongestGradient),
        deviation_adam_(sizes.actions, kLongestGradient) {}

  const GaussianPolicy& policy() const { return policy_; }

  void improve(std::span<const Tile> batch, double learning_rate) {
    double sum = 0;
    double squares = 0;
    for (const Tile& tile : batch) {
      const auto advantages = tile.rollout->advantages.col(tile.step);
      sum += advantages.sum();
      squares += advantages.square().sum();
    }
    const auto samples = static_cast<double>(batch.size() * kPpoCopies);
    weight_ = static_cast<float>(1 / samples);
    mean_advantage_ = static_cast<float>(sum / samples);
    advantage_gain_ =
        1 / std::sqrt(
                std::max(static_cast<float>(squares / samples) - mean_advantage_ * mean_advantage_, 1e-12F));

    shares_.resize((batch.size() + kTilesPerShare - 1) / kTilesPerShare);
    tbb::parallel_for(size_t{0}, shares_.size(), [&](size_t i) {
      Share& share = shares_[i];
      share.actor.assign(policy_.actor.size(), 0);
      share.critic.assign(policy_.critic.size(), 0);
      share.log_deviation.setZero(sizes_.actions);
      const auto rest = batch.subspan(i * kTilesPerShare);
      for (const Tile& tile : rest.first(std::min<size_t>(kTilesPerShare, rest.size()))) {
        add_actor_gradient(tile, share);
        add_critic_gradient(tile, share);
      }
    });
    Share& total = shares_.front();
    for (Share& share : std::span(shares_).subspan(1)) {
      as_array(total.actor) += as_array(share.actor);
      as_array(total.critic) += as_array(share.critic);
      total.log_deviation += share.log_deviation;
    }
    total.log_deviation -= static_cast<float>(settings_.entropy_bonus);
    policy_.actor.move_by(actor_adam_.step(as_array(total.actor), learning_rate));
    policy_.critic.move_by(critic_adam_.step(as_array(total.critic), learning_rate));
    policy_.log_deviation += deviation_adam_.step(total.log_deviation, learning_rate);
  }

 private:
  using Column = Eigen::Array<float, kPpoCopies, 1>;

  // The clipped objective's.
  void add_actor_gradient(const Tile& tile, Share& share) const {
    const Rollout& rollout = *tile.rollout;
    Mlp::Pass& pass = share.actor_pass;
    policy_.actor.forward(rollout.rows(tile.step), sizes_.row(), kPpoCopies, pass);
    const Eigen::ArrayXf precision = (-policy_.log_deviation).exp();
    const float* actions = rollout.actions(tile.step);
    Eigen::Array<float, kPpoCopies, Eigen::Dynamic> z(kPpoCopies, sizes_.actions);
    for (int i = 0; i < kPpoCopies; ++i) {
      for (int a = 0; a < sizes_.actions; ++a) z(i, a) = (*actions++ - pass.output(i)[a]) * precision[a];
    }
    const Column log_density = -0.5F * z.square().rowwise().sum() - policy_.log_deviation.sum();
    const Column ratio = (log_density - rollout.log_densities.col(tile.step)).min(4.F).exp();
    const Column advantage = (rollout.advantages.col(tile.step) - mean_advantage_) * advantage_gain_;
    const Column unclipped =
        ((ratio - 1) * advantage.sign() < static_cast<float>(settings_.clip)).cast<float>();
    const Column slope = -weight_ * unclipped * advantage * ratio;
    for (int a = 0; a < sizes_.actions; ++a) {
      share.log_deviation[a] += (slope * (z.col(a).square() - 1)).sum();
      for (int i = 0; i < kPpoCopies; ++i) pass.error(i)[a] = slope[i] * z(i, a) * precision[a];
    }
    policy_.actor.backward(pass, share.actor);
  }

  void add_critic_gradient(const Tile& tile, Share& share) const {
    const Rollout& rollout = *tile.rollout;
    Mlp::Pass& pass = share.critic_pass;
    policy_.critic.forward(rollout.rows(tile.step), sizes_.row(), kPpoCopies, pass);
    const Column returns = rollout.values.col(tile.step) + rollout.advantages.col(tile.step);
    for (int i = 0; i < kPpoCopies; ++i) pass.error(i)[0] = weight_ * (pass.output(i)[0] - returns[i]);
    policy_.critic.backward(pass, share.critic);
  }

  const PpoSettings& settings_;
  Environment::Sizes sizes_;
  GaussianPolicy policy_;
  Adam actor_adam_;
  Adam critic_adam_;
  Adam deviation_adam_;
  std::vector<Share> shares_;
  float weight_ = 0;
  float mean_advantage_ = 0;
  float advantage_gain_ = 0;
};

}  // namespace

PpoSettings PpoSettings::parse(const Config& config) {
  config.allow_keys({"algorithm", "vehicles", "rounds", "steps", "passes", "batch_size", "learning_rate",
                     "discount", "gae_lambda", "clip", "exploration", "entropy_bonus", "critic"});
  PpoSettings settings{.critic = config["critic"]};
  const auto read_multiple = [&](const char* key, int& value) {
    config.read(key, value, kPpoCopies, 65'536);
    if (value % kPpoCopies != 0) config[key].fail("give a multiple of " + std::to_string(kPpoCopies));
  };
  read_multiple("vehicles", settings.vehicles);
  read_multiple("batch_size", settings.batch_size);
  config.read("rounds", settings.rounds, 1, 1'000'000);
  config.read("steps", settings.steps, 1, (1 << 22) / settings.vehicles);
  config.read("passes", settings.passes, 1, 100);
  config.read("learning_rate", settings.learning_rate, 1e-7, 1);
  config.read("discount", settings.discount, 0, 0.9999);
  config.read("gae_lambda", settings.gae_lambda, 0, 1);
  config.read("clip", settings.clip, 0.01, 1);
  config.read("exploration", settings.exploration, 0.001, 10);
  config.read("entropy_bonus", settings.entropy_bonus, -1, 1);
  return settings;
}

void train_ppo(Mlp& actor, std::span<Environment* const> environments, const PpoSettings& settings,
               Random random, const std::function<void(double)>& after_round) {
  Ppo ppo(actor, environments.front()->sizes(), settings, random);
  std::vector<Rollout> rollouts;
  rollouts.reserve(environments.size());
  std::vector<Tile> tiles;
  for (Environment* environment : environments) {
    rollouts.emplace_back(*environment, settings, random.fork("exploration", rollouts.size()));
    for (int step = 0; step < settings.steps; ++step) tiles.push_back({&rollouts.back(), step});
  }
  const size_t batch_tiles = settings.batch_size / kPpoCopies;
  for (int round = 0; round < settings.rounds; ++round) {
    tbb::parallel_for(size_t{0}, rollouts.size(), [&](size_t i) { rollouts[i].collect(ppo.policy()); });
    const double learning_rate = settings.learning_rate * (settings.rounds - round) / settings.rounds;
    for (int pass = 0; pass < settings.passes; ++pass) {
      random.shuffle(tiles);
      for (size_t first = 0; first < tiles.size(); first += batch_tiles) {
        ppo.improve(std::span(tiles).subspan(first, std::min(batch_tiles, tiles.size() - first)),
                    learning_rate);
      }
    }
    double reward = 0;
    for (const Rollout& rollout : rollouts) reward += rollout.rewards.mean();
    after_round(reward / static_cast<double>(rollouts.size()));
  }
}

}  // namespace whimbrel
