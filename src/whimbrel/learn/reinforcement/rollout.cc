#include "whimbrel/learn/reinforcement/rollout.h"

#include <array>

namespace whimbrel {
namespace {

using Ending = Environment::Ending;

// Looking a normal number up costs a tenth of computing one.
float quick_normal(Random& random) {
  constexpr size_t kSize = 4096;
  static const std::array<float, kSize> kTable = [] {
    Random source(0, "normal numbers");
    Eigen::ArrayXd half = Eigen::ArrayXd::NullaryExpr(kSize / 2, [&] { return source.normal(); });
    half /= std::sqrt(half.square().mean());
    std::array<float, kSize> table{};
    for (size_t i = 0; i < kSize; ++i) table[i] = static_cast<float>(i % 2 == 0 ? half(i / 2) : -half(i / 2));
    return table;
  }();
  return kTable[random.bits() % kSize];
}

template <class Array>
std::span<float> column_of(Array& array, int column) {
  return {array.col(column).data(), static_cast<size_t>(array.rows())};
}

}  // namespace

Rollout::Rollout(Environment& environment, const PpoSettings& settings, Random random)
    : log_densities(kPpoCopies, settings.steps),
      rewards(kPpoCopies, settings.steps),
      values(kPpoCopies, settings.steps + 1),
      advantages(kPpoCopies, settings.steps),
      environment_(environment),
      settings_(settings),
      sizes_(environment.sizes()),
      random_(random),
      rows_(kPpoCopies * sizes_.row(), settings.steps + 1),
      actions_(kPpoCopies * sizes_.actions, settings.steps),
      endings_(static_cast<size_t>(kPpoCopies) * settings.steps) {
  const size_t row = sizes_.row();
  for (int i = 0; i < kPpoCopies; ++i)
    environment.restart(i, column_of(rows_, settings.steps).subspan(i * row, row));
}

void Rollout::collect(const GaussianPolicy& policy) {
  const size_t row = sizes_.row();
  rows_.col(0) = rows_.col(settings_.steps);
  for (int step = 0;; ++step) {
    policy.critic.forward(rows(step), sizes_.row(), kPpoCopies, critic_pass_);
    for (int i = 0; i < kPpoCopies; ++i) values(i, step) = critic_pass_.output(i)[0];
    if (step == settings_.steps) break;
    choose_actions(policy, step);
    const std::span<float> next = column_of(rows_, step + 1);
    const std::span<Ending> endings = std::span(endings_).subspan(step * size_t{kPpoCopies}, kPpoCopies);
    environment_.step(column_of(actions_, step), next, column_of(rewards, step), endings);
    for (int i = 0; i < kPpoCopies; ++i) {
      if (endings[i] != Ending::kNone) environment_.restart(i, next.subspan(i * row, row));
    }
  }
  estimate_advantages();
}

void Rollout::choose_actions(const GaussianPolicy& policy, int step) {
  policy.actor.forward(rows(step), sizes_.row(), kPpoCopies, actor_pass_);
  const Eigen::ArrayXf deviation = policy.log_deviation.exp();
  float* action = actions_.col(step).data();
  log_densities.col(step) = -policy.log_deviation.sum();
  for (int i = 0; i < kPpoCopies; ++i) {
    for (int a = 0; a < sizes_.actions; ++a) {
      const float z = quick_normal(random_);
      *action++ = actor_pass_.output(i)[a] + deviation[a] * z;
      log_densities(i, step) -= 0.5F * z * z;
    }
  }
}

// Generalised advantage estimation. Nothing is known of what followed a truncation, so that step is taken to
// have gone as the critic expected.
void Rollout::estimate_advantages() {
  const auto discount = static_cast<float>(settings_.discount);
  const auto trace = static_cast<float>(settings_.discount * settings_.gae_lambda);
  for (int step = settings_.steps - 1; step >= 0; --step) {
    for (int i = 0; i < kPpoCopies; ++i) {
      const Ending ending = endings_[step * size_t{kPpoCopies} + i];
      float advantage = rewards(i, step) - values(i, step);
      if (ending == Ending::kNone) {
        advantage += discount * values(i, step + 1);
        if (step + 1 < settings_.steps) advantage += trace * advantages(i, step + 1);
      }
      advantages(i, step) = ending == Ending::kTruncated ? 0 : advantage;
    }
  }
}

}  // namespace whimbrel
