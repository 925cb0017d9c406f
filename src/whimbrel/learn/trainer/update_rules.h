#pragma once

// The optimizers, written once for arrays on the host and on a GPU. `Arrays` gives the type `Array`, and:
//   add_scaled(to, kept, from, scale)             to = kept * to + scale * from
//   for_each_weight(slices, rule)                 gradient = rule(gradient, first, second)
//   orthogonalise(matrix, rows, gain, bfloat16)   as in learn/cpu

#include <cmath>

#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

template <class Arrays>
struct Update {
  using Optimizer = TrainSettings::Optimizer;
  using Role = Parameter::Role;

  // Takes the step. The gradient is the shards' mean, and is spoilt.
  void apply(float rate) const {
    if (parameter.role == Role::kStatistic) {
      const float share = std::max(0.1F, 1.F / static_cast<float>(step + 1));
      return Arrays::add_scaled(weights, 1 - share, gradient, share);
    }
    const Optimizer optimizer = task.settings.optimizer;
    const bool decoupled = optimizer == Optimizer::kMuon || optimizer == Optimizer::kAdamW;
    const float decay = parameter.role == Role::kOffset ? 0 : static_cast<float>(task.settings.weight_decay);
    if (!decoupled && decay > 0) Arrays::add_scaled(gradient, 1, weights, decay);
    find_direction();
    Arrays::add_scaled(weights, decoupled ? 1 - rate * decay : 1, gradient, -rate);
  }

  void find_direction() const {
    using std::sqrt;
    switch (task.settings.optimizer) {
      case Optimizer::kMuon:
        // A depthwise kernel's rows are separate filters, which gain nothing from being made orthogonal.
        return parameter.role == Role::kHidden && parameter.shape[1] > 1 ? muon() : adam();
      case Optimizer::kAdamW:
      case Optimizer::kAdam:
        return adam();
      case Optimizer::kSgd:
        return Arrays::for_each_weight(*this, [](const auto& slope, auto& momentum, auto&) {
          momentum *= 0.9F;
          return momentum += slope;
        });
      case Optimizer::kRmsProp:
        return Arrays::for_each_weight(*this, [](const auto& slope, auto&, auto& square) {
          square += 0.1F * (slope * slope - square);
          return slope / (sqrt(square) + 1e-8F);
        });
      case Optimizer::kAdagrad:
        return Arrays::for_each_weight(*this, [](const auto& slope, auto&, auto& square) {
          square += slope * slope;
          return slope / (sqrt(square) + 1e-10F);
        });
      case Optimizer::kAdadelta:
        return Arrays::for_each_weight(*this, [](const auto& slope, auto& step_square, auto& square) {
          square += 0.1F * (slope * slope - square);
          auto direction = slope * sqrt((step_square + 1e-6F) / (square + 1e-6F));
          step_square += 0.1F * (direction * direction - step_square);
          return direction;
        });
    }
  }

  // Momentum, made orthogonal. Scaled to the size of Adam's steps, it shares Adam's rate (Liu et al., 2025).
  void muon() const {
    Arrays::for_each_weight(*this, [](const auto& slope, auto& momentum, auto&) {
      momentum *= 0.95F;
      momentum += slope;
      return slope + 0.95F * momentum;
    });
    const auto rows = static_cast<int>(parameter.shape[0]);
    const auto longer_side = static_cast<float>(std::max<size_t>(rows, parameter.size() / rows));
    Arrays::orthogonalise(gradient, rows, 0.2F * std::sqrt(longer_side), task.in_bfloat16);
  }

  void adam() const {
    using std::sqrt;
    const auto first_gain = static_cast<float>(1 / (1 - std::pow(kFirstDecay, step + 1)));
    const auto second_gain = static_cast<float>(1 / (1 - std::pow(kSecondDecay, step + 1)));
    Arrays::for_each_weight(*this, [=](const auto& slope, auto& mean, auto& square) {
      mean += (1 - kFirstDecay) * (slope - mean);
      square += (1 - kSecondDecay) * (slope * slope - square);
      return first_gain * mean / (sqrt(second_gain * square) + 1e-8F);
    });
  }

  static constexpr float kFirstDecay = 0.9F;
  static constexpr float kSecondDecay = 0.999F;

  const Task& task;
  const Parameter& parameter;
  int64_t step;
  Arrays::Array weights;  // The parameter's share of each array.
  Arrays::Array gradient;
  Arrays::Array first;  // The optimizer's two running sums.
  Arrays::Array second;
};

}  // namespace whimbrel
