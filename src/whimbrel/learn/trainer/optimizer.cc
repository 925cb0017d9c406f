#include "whimbrel/learn/trainer/optimizer.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "whimbrel/learn/cpu/kernels.h"
#include "whimbrel/learn/cpu/orthogonalise.h"
#include "whimbrel/learn/trainer/update_rules.h"

namespace whimbrel {
namespace {

struct HostArrays {
  using Array = std::span<float>;

  static void add_scaled(Array to, float kept, Array from, float scale) {
    for (size_t i = 0; i < to.size(); ++i) to[i] = kept * to[i] + scale * from[i];
  }

  static void for_each_weight(const auto& update, auto rule) {
    for (size_t i = 0; i < update.gradient.size(); ++i)
      update.gradient[i] = rule(update.gradient[i], update.first[i], update.second[i]);
  }

  static void orthogonalise(Array matrix, int rows, float gain, bool in_bfloat16) {
    cpu::orthogonalise(matrix, rows, gain, in_bfloat16 && cpu::has_bfloat16());  // The job may be a GPU's.
  }
};

}  // namespace

void optimize(const Task& task, double learning_rate, std::span<Weights> parts, size_t shards,
              TrainingState& state) {
  const auto update = [&](const Parameter& parameter) {
    const auto slice = [&](Weights& all) {
      return std::span(all).subspan(parameter.offset, parameter.size());
    };
    const std::span<float> gradient = slice(parts[0]);
    // A fixed order gives the same bits on any number of threads and ranks.
    for (Weights& part : parts.subspan(1)) HostArrays::add_scaled(gradient, 1, slice(part), 1);
    for (float& slope : gradient) slope *= 1.F / static_cast<float>(shards);
    Update<HostArrays>{task,
                       parameter,
                       state.step,
                       slice(state.weights),
                       gradient,
                       slice(state.first_moments),
                       slice(state.second_moments)}
        .apply(static_cast<float>(learning_rate));
  };
  // With the largest first, the threads finish together.
  std::vector<const Parameter*> order;
  for (size_t i = 0; i < task.network.parameters.size(); ++i) {
    if (!task.network.is_frozen(i)) order.push_back(&task.network.parameters[i]);
  }
  std::ranges::sort(order, std::greater(), &Parameter::size);
  std::atomic<size_t> next = 0;
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*thread*/) {
    for (size_t i = next++; i < order.size(); i = next++) update(*order[i]);
  });
}

}  // namespace whimbrel
