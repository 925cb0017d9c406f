#include "whimbrel/learn/tally.h"

#include <algorithm>
#include <numeric>

namespace whimbrel {

LossTally& LossTally::operator+=(const LossTally& other) {
  if (confusion.empty()) confusion = LossTally(other.confusion.size()).confusion;
  for (size_t truth = 0; truth < other.confusion.size(); ++truth) {
    std::ranges::transform(confusion[truth], other.confusion[truth], confusion[truth].begin(), std::plus());
  }
  loss += other.loss;
  depth_error += other.depth_error;
  depth_cells += other.depth_cells;
  value_error += other.value_error;
  value_count += other.value_count;
  samples += other.samples;
  found.insert(other.found.begin(), other.found.end());
  return *this;
}

Metrics LossTally::metrics() const {
  double classified = 0;
  double right = 0;
  double recalls = 0;
  double classes_present = 0;
  for (size_t truth = 0; truth < confusion.size(); ++truth) {
    const double seen = std::accumulate(confusion[truth].begin(), confusion[truth].end(), 0.0);
    if (seen == 0) continue;
    classified += seen;
    right += confusion[truth][truth];
    recalls += confusion[truth][truth] / seen;
    ++classes_present;
  }
  const auto mean = [](double sum, double count) { return sum / std::max(1.0, count); };
  return {.loss = mean(loss, std::max(samples, classified)),
          .accuracy = mean(right, classified),
          .balanced_accuracy = mean(recalls, classes_present),
          .depth_error = mean(depth_error, depth_cells),
          .value_error = mean(value_error, value_count)};
}

}  // namespace whimbrel
