#include "whimbrel/learn/loss.h"

#include <algorithm>
#include <cmath>

namespace whimbrel {

void class_loss(const TrainSettings& settings, std::span<const float> class_weights,
                std::span<const int> labels, std::span<float> logits, LossTally& tally) {
  const size_t count = class_weights.size();
  const double smoothing = settings.label_smoothing;
  for (size_t sample = 0; sample < labels.size(); ++sample) {
    const std::span<float> row = logits.subspan(sample * count, count);
    const size_t truth = labels[sample];
    const auto best = std::ranges::max_element(row);
    ++tally.confusion[truth][best - row.begin()];
    double sum = 0;
    for (const float logit : row) sum += std::exp(logit - *best);
    const double log_sum = *best + std::log(sum);
    const double weight = settings.class_weight * class_weights[truth];
    for (size_t label = 0; label < count; ++label) {
      const double target = smoothing / static_cast<double>(count) + (label == truth ? 1 - smoothing : 0);
      const double log_probability = row[label] - log_sum;
      tally.loss -= weight * target * log_probability;
      row[label] = static_cast<float>(weight * (std::exp(log_probability) - target));
    }
  }
}

void depth_loss(const DepthLoss& settings, std::span<const float> log_depths, size_t cells,
                std::span<float> maps, LossTally& tally) {
  // The scale follows the error and never the reverse, or the network would give up on thin and near things.
  // It is left out of the reported loss.
  constexpr float kScaleWeight = 0.1F;
  constexpr float kSmallestScale = 0.01F;
  constexpr float kLargestSurprise = 20;
  const auto cell_weight = static_cast<float>(settings.weight / static_cast<double>(cells));
  const auto log_near = static_cast<float>(std::log(settings.near_m));
  for (size_t sample = 0; sample < log_depths.size() / cells; ++sample) {
    for (size_t cell = 0; cell < cells; ++cell) {
      float& log_depth = maps[2 * sample * cells + cell];
      float& log_scale = maps[(2 * sample + 1) * cells + cell];
      const float truth = log_depths[sample * cells + cell];
      if (std::isnan(truth)) {
        log_depth = log_scale = 0;
        continue;
      }
      const float error = log_depth - truth;
      const double weight = cell_weight * (truth < log_near ? settings.near_weight : 1) *
                            (error > 0 ? settings.too_far_weight : 1);
      tally.loss += weight * std::abs(error);
      tally.depth_error += std::abs(error);
      ++tally.depth_cells;
      log_depth = std::copysign(static_cast<float>(weight), error);
      // The derivative of |error| / scale + ln(scale), which is a Laplace distribution's.
      const float surprise = (std::abs(error) + kSmallestScale) * std::exp(-log_scale);
      log_scale = kScaleWeight * cell_weight * (1 - std::min(surprise, kLargestSurprise));
    }
  }
}

void value_loss(std::span<const ValueColumn> columns, std::span<const float> labels, std::span<float> values,
                LossTally& tally) {
  for (size_t i = 0; i < labels.size(); ++i) {
    const ValueColumn& column = columns[i % columns.size()];
    const double value = values[i];
    double slope = 0;
    if (std::isfinite(labels[i]) && column.logistic) {
      tally.loss +=
          column.weight * (std::max(value, 0.0) - value * labels[i] + std::log1p(std::exp(-std::abs(value))));
      slope = 1 / (1 + std::exp(-value)) - labels[i];
    } else if (std::isfinite(labels[i])) {
      const double error = value - labels[i];
      slope = std::clamp(error / column.tolerance, -1.0, 1.0);
      tally.loss += column.weight * slope * (error - 0.5 * slope * column.tolerance);
      tally.value_error += std::abs(error);
      ++tally.value_count;
    }
    values[i] = static_cast<float>(column.weight * slope);
  }
}

}  // namespace whimbrel
