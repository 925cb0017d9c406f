#include "whimbrel/learn/trainer/optimizer.h"

#include <tbb/parallel_for_each.h>

#include <cmath>

#include "whimbrel/learn/cpu/orthogonalise.h"

namespace whimbrel {
namespace {

using Optimizer = TrainSettings::Optimizer;
using Role = Parameter::Role;

// One parameter's share of the arrays.
struct Slices {
  std::span<float> weights;
  std::span<float> gradient;
  std::span<float> first;  // The optimizer's two running sums.
  std::span<float> second;
};

// `rule(gradient, first, second)` gives the step's direction for one weight, which replaces its gradient.
template <class Rule>
void for_each_weight(const Slices& slices, Rule rule) {
  for (size_t i = 0; i < slices.gradient.size(); ++i) {
    slices.gradient[i] = rule(slices.gradient[i], slices.first[i], slices.second[i]);
  }
}

// Muon: momentum, made orthogonal. Scaled to the size of Adam's steps, it shares Adam's rate (Liu et al.,
// 2025).
void muon(const Slices& slices, int64_t rows, bool in_bfloat16) {
  for_each_weight(slices, [](float gradient, float& momentum, float&) {
    momentum = 0.95F * momentum + gradient;
    return gradient + 0.95F * momentum;
  });
  const auto longer_side = static_cast<float>(std::max(rows, std::ssize(slices.gradient) / rows));
  cpu::orthogonalise(slices.gradient, static_cast<int>(rows), 0.2F * std::sqrt(longer_side), in_bfloat16);
}

void adam(const Slices& slices, int64_t step) {
  constexpr float kFirstDecay = 0.9F;
  constexpr float kSecondDecay = 0.999F;
  const auto first_gain = static_cast<float>(1 / (1 - std::pow(kFirstDecay, step + 1)));
  const auto second_gain = static_cast<float>(1 / (1 - std::pow(kSecondDecay, step + 1)));
  for_each_weight(slices, [=](float gradient, float& mean, float& square) {
    mean += (1 - kFirstDecay) * (gradient - mean);
    square += (1 - kSecondDecay) * (gradient * gradient - square);
    return first_gain * mean / (std::sqrt(second_gain * square) + 1e-8F);
  });
}

void find_direction(const Task& task, const Parameter& parameter, const Slices& slices, int64_t step) {
  switch (task.settings.optimizer) {
    case Optimizer::kMuon:
      // A depthwise kernel's rows are separate filters, which gain nothing from being made orthogonal.
      return parameter.role == Role::kHidden && parameter.shape[1] > 1
                 ? muon(slices, parameter.shape[0], task.in_bfloat16)
                 : adam(slices, step);
    case Optimizer::kAdamW:
    case Optimizer::kAdam:
      return adam(slices, step);
    case Optimizer::kSgd:
      return for_each_weight(slices, [](float gradient, float& momentum, float&) {
        return momentum = 0.9F * momentum + gradient;
      });
    case Optimizer::kRmsProp:
      return for_each_weight(slices, [](float gradient, float&, float& square) {
        square += 0.1F * (gradient * gradient - square);
        return gradient / (std::sqrt(square) + 1e-8F);
      });
    case Optimizer::kAdagrad:
      return for_each_weight(slices, [](float gradient, float&, float& square) {
        square += gradient * gradient;
        return gradient / (std::sqrt(square) + 1e-10F);
      });
    case Optimizer::kAdadelta:
      return for_each_weight(slices, [](float gradient, float& step_square, float& square) {
        square += 0.1F * (gradient * gradient - square);
        const float direction = gradient * std::sqrt((step_square + 1e-6F) / (square + 1e-6F));
        step_square += 0.1F * (direction * direction - step_square);
        return direction;
      });
  }
}

void add_scaled(std::span<float> to, float kept, std::span<const float> from, float scale) {
  for (size_t i = 0; i < to.size(); ++i) to[i] = kept * to[i] + scale * from[i];
}

}  // namespace

void optimize(const Task& task, double learning_rate, std::vector<Weights>& gradients, TrainingState& state) {
  const Optimizer optimizer = task.settings.optimizer;
  const auto rate = static_cast<float>(learning_rate);
  const bool decoupled = optimizer == Optimizer::kMuon || optimizer == Optimizer::kAdamW;
  tbb::parallel_for_each(task.network.parameters, [&](const Parameter& parameter) {
    if (task.network.is_frozen(&parameter - task.network.parameters.data())) return;
    const auto slice = [&](Weights& all) {
      return std::span(all).subspan(parameter.offset, parameter.size());
    };
    const Slices slices{slice(state.weights), slice(gradients[0]), slice(state.first_moments),
                        slice(state.second_moments)};
    // A running mean in a fixed order gives the same bits on any number of threads.
    for (size_t shard = 1; shard < gradients.size(); ++shard) {
      const float share = 1.F / static_cast<float>(shard + 1);
      add_scaled(slices.gradient, 1 - share, slice(gradients[shard]), share);
    }
    if (parameter.role == Role::kStatistic) {
      const float share = std::max(0.1F, 1.F / static_cast<float>(state.step + 1));
      return add_scaled(slices.weights, 1 - share, slices.gradient, share);
    }
    const float decay = parameter.role == Role::kOffset ? 0 : static_cast<float>(task.settings.weight_decay);
    if (!decoupled && decay > 0) add_scaled(slices.gradient, 1, slices.weights, decay);
    find_direction(task, parameter, slices, state.step);
    add_scaled(slices.weights, decoupled ? 1 - rate * decay : 1, slices.gradient, -rate);
  });
}

}  // namespace whimbrel
