#include "whimbrel/learn/trainer/train.h"

#include <tbb/parallel_for.h>

#include <chrono>
#include <numeric>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/learn/trainer/optimizer.h"
#include "whimbrel/learn/trainer/replica.h"

namespace whimbrel {
namespace {

constexpr double kCheckpointPeriodS = 30;
constexpr size_t kMostValidations = 20;

size_t divide_up(size_t count, size_t divisor) { return (count + divisor - 1) / divisor; }

// Runs `work(number, indices)` on each shard of `indices`, on all threads.
template <class Work>
LossTally over_shards(const Task& task, std::span<const int> indices, Work work) {
  std::vector<LossTally> tallies(divide_up(indices.size(), task.settings.shard_size));
  tbb::parallel_for(size_t{0}, tallies.size(), [&](size_t shard) {
    const size_t begin = shard * indices.size() / tallies.size();
    tallies[shard] =
        work(shard, indices.subspan(begin, (shard + 1) * indices.size() / tallies.size() - begin));
  });
  LossTally total;
  for (const LossTally& tally : tallies) total += tally;
  return total;
}

Metrics validate(const Task& task, Weights& weights) {
  std::vector<int> all(task.lesson->sizes().validation);
  std::iota(all.begin(), all.end(), 0);
  const Replica replica(task, weights, Replica::Mode::kEvaluate);
  return task.lesson->metrics(over_shards(task, all, [&](size_t, std::span<const int> indices) {
    return replica.evaluate(task.lesson->validation_shard(indices));
  }));
}

// Every image once, and a few twice to fill the last batch.
std::vector<int> epoch_order(const Task& task, size_t epoch) {
  std::vector<int> order(task.lesson->sizes().train);
  std::iota(order.begin(), order.end(), 0);
  Random(task.seed, "order", epoch).shuffle(order);
  for (size_t i = 0; order.size() % task.settings.batch_size != 0; ++i) order.push_back(order[i]);
  return order;
}

void take_step(const Task& task, std::span<const int> batch, int64_t step_count, Replica& replica,
               std::vector<Weights>& gradients, TrainingState& state) {
  const double progress = static_cast<double>(state.step) / static_cast<double>(step_count);

  gradients.resize(divide_up(batch.size(), task.settings.shard_size));
  state.epoch_tally += over_shards(task, batch, [&](size_t shard, std::span<const int> indices) {
    const Random random = Random(task.seed, "step", state.step).fork("shard", shard);
    return replica.backpropagate(task.lesson->training_shard(indices, random, progress),
                                 random.fork("dropout"), gradients[shard]);
  });
  optimize(task, task.settings.learning_rate * task.settings.schedule(state.step, step_count), gradients,
           state);
  replica.reload();
  ++state.step;
}

void finish_epoch(const Task& task, int number, TrainingState& state) {
  const int epochs = task.settings.epochs;
  if ((epochs - number) % divide_up(epochs, kMostValidations) == 0)
    state.record.epochs.push_back({state.epoch_tally.metrics(), validate(task, state.weights), number});
  state.epoch_tally = LossTally();
}

std::string progress_note(const TrainingState& state, int epoch) {
  std::string note = fmt::format("epoch {}, loss {:.3f}", epoch + 1, state.epoch_tally.metrics().loss);
  // A refit keeps one token image for validation.
  if (state.record.epochs.empty() || state.record.validation_samples < 2) return note;
  const Metrics& last = state.record.epochs.back().validation;
  if (last.map50 > 0) note += fmt::format(", validation mAP50 {:.3f}", last.map50);
  if (last.accuracy > 0) note += fmt::format(", validation accuracy {:.1f}%", 100 * last.accuracy);
  return note;
}

void run_steps(const Task& task, const fs::path& checkpoint, TrainingState& state) {
  const TrainSettings& settings = task.settings;
  const size_t batch_size = settings.batch_size;
  const auto steps_per_epoch = static_cast<int64_t>(divide_up(task.lesson->sizes().train, batch_size));
  const int64_t step_count = steps_per_epoch * settings.epochs;
  Progress progress("training", step_count, state.step);
  const auto start = std::chrono::steady_clock::now() - std::chrono::duration<double>(state.seconds);
  double saved_s = state.seconds;
  std::vector<int> order;
  std::vector<Weights> gradients;
  Replica replica(task, state.weights, Replica::Mode::kTrain);
  while (state.step < step_count) {
    const int64_t place = state.step % steps_per_epoch;
    const auto epoch = static_cast<int>(state.step / steps_per_epoch);
    if (place == 0 || order.empty()) order = epoch_order(task, epoch);
    take_step(task, std::span(order).subspan(place * batch_size, batch_size), step_count, replica, gradients,
              state);
    progress.advance(1, progress_note(state, epoch));
    const double train_loss = state.epoch_tally.loss;
    if (place + 1 == steps_per_epoch) finish_epoch(task, epoch + 1, state);
    const double loss =
        train_loss + (state.record.epochs.empty() ? 0 : state.record.epochs.back().validation.loss);
    if (!std::isfinite(loss)) {
      fs::remove(checkpoint);  // It leads only here, and would stand in the way of other settings.
      throw JobError("training diverged at step {}; lower train.learning_rate", state.step);
    }
    state.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (state.step == steps_per_epoch || state.seconds - saved_s > kCheckpointPeriodS) {
      state.save(checkpoint);
      saved_s = state.seconds;
    }
  }
  state.record.images_per_s = static_cast<double>(step_count * batch_size) / state.seconds;
}

}  // namespace

void train(const TrainingJob& job) {
  const Task task = Task::load(job);
  log_info(fmt::format("the network has {} weights and takes {:.1f} M multiply-adds",
                       task.network.weight_count(),
                       1e-6 * static_cast<double>(task.network.multiply_adds())));
  const fs::path checkpoint = job.out / "checkpoint.bin";
  TrainingState state = TrainingState::resume(task, checkpoint, job.overwrite);
  const Lesson::Sizes sizes = task.lesson->sizes();
  state.record.samples = sizes.train - sizes.repeats + sizes.validation;
  state.record.validation_samples = sizes.validation;
  state.record.skipped = sizes.skipped;
  run_steps(task, checkpoint, state);
  write_file(job.out / kRecordFile, to_text(state.record));
  write_file(job.out / kModelFile,
             to_onnx(task.network, state.weights, {{kPixelMean}, {kPixelGain}}, task.info));
  fs::remove(checkpoint);
}

}  // namespace whimbrel
