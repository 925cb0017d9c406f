#include "whimbrel/learn/tally.h"

#include <algorithm>
#include <numeric>

namespace whimbrel {

Tally& Tally::operator+=(const Tally& other) {
  for (size_t truth = 0; truth < confusion.size(); ++truth) {
    std::ranges::transform(confusion[truth], other.confusion[truth], confusion[truth].begin(), std::plus());
  }
  loss += other.loss;
  depth_error += other.depth_error;
  depth_cells += other.depth_cells;
  return *this;
}

Metrics Tally::metrics() const {
  double samples = 0;
  double right = 0;
  double recalls = 0;
  double classes_present = 0;
  for (size_t truth = 0; truth < confusion.size(); ++truth) {
    const double seen = std::accumulate(confusion[truth].begin(), confusion[truth].end(), 0.0);
    if (seen == 0) continue;
    samples += seen;
    right += confusion[truth][truth];
    recalls += confusion[truth][truth] / seen;
    ++classes_present;
  }
  if (samples == 0) return {};
  return {loss / samples, right / samples, recalls / classes_present,
          depth_error / std::max(1.0, depth_cells)};
}

}  // namespace whimbrel
