#include "whimbrel/learn/trainer/train.h"

#include <chrono>
#include <numeric>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/learn/trainer/learner.h"
#include "whimbrel/learn/trainer/optimizer.h"

namespace whimbrel {
namespace {

constexpr double kCheckpointPeriodS = 30;
constexpr size_t kMostValidations = 20;

size_t divide_up(size_t count, size_t divisor) { return (count + divisor - 1) / divisor; }

// This rank's shards of some samples.
struct OwnShards {
  OwnShards(const Task& task, const Peers& peers, std::span<const int> indices)
      : all(indices), total(divide_up(indices.size(), task.settings.shard_size)) {
    const auto [begin, end] = peers.share_of(total);
    first = begin;
    count = end - begin;
  }

  std::span<const int> operator[](size_t own) const {
    const size_t begin = (first + own) * all.size() / total;
    return all.subspan(begin, (first + own + 1) * all.size() / total - begin);
  }

  std::span<const int> all;
  size_t total;
  size_t first = 0;
  size_t count = 0;
};

// One run of the trainer, from a state to the last step.
struct Training {
  void take_step(std::span<const int> batch, int64_t step_count);
  void finish_epoch(int number);
  void save();
  void run();

  const Task& task;
  const Peers& peers;
  fs::path checkpoint;
  TrainingState& state;
  Learner& learner;
};

// Every image once, and a few twice to fill the last batch.
std::vector<int> epoch_order(const Task& task, size_t epoch) {
  std::vector<int> order(task.lesson->sizes().train);
  std::iota(order.begin(), order.end(), 0);
  Random(task.seed, "order", epoch).shuffle(order);
  for (size_t i = 0; order.size() % task.settings.batch_size != 0; ++i) order.push_back(order[i]);
  return order;
}

void Training::take_step(std::span<const int> batch, int64_t step_count) {
  const double progress = static_cast<double>(state.step) / static_cast<double>(step_count);
  const OwnShards shards(task, peers, batch);
  state.epoch_tally += peers.total(learner.backpropagate(shards.count, [&](size_t own) {
    const Random random = Random(task.seed, "step", state.step).fork("shard", shards.first + own);
    Shard shard = task.lesson->training_shard(shards[own], random, progress);
    shard.dropout = random.fork("dropout");
    return shard;
  }));
  const double rate = task.settings.learning_rate * task.settings.schedule(state.step, step_count);
  if (peers.are_none()) {
    learner.descend(rate);
  } else {  // Only the leader steps, so ranks whose processors round differently cannot drift apart.
    Weights sum = peers.sum(learner.gradients(), state.weights.size());
    if (peers.leads()) optimize(task, rate, {&sum, 1}, shards.total, state);
    peers.take_leaders(state.weights);
    learner.reload();
  }
  ++state.step;
}

void Training::finish_epoch(int number) {
  const int epochs = task.settings.epochs;
  if ((epochs - number) % divide_up(epochs, kMostValidations) == 0) {
    std::vector<int> all(task.lesson->sizes().validation);
    std::iota(all.begin(), all.end(), 0);
    const OwnShards shards(task, peers, all);
    const LossTally tally = peers.total(learner.evaluate(
        shards.count, [&](size_t own) { return task.lesson->validation_shard(shards[own]); }));
    state.record.epochs.push_back({state.epoch_tally.metrics(), task.lesson->metrics(tally), number});
  }
  state.epoch_tally = LossTally();
}

void Training::save() {
  if (!peers.leads()) return;
  learner.store();
  state.save(checkpoint);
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

void Training::run() {
  const TrainSettings& settings = task.settings;
  const size_t batch_size = settings.batch_size;
  const auto steps_per_epoch = static_cast<int64_t>(divide_up(task.lesson->sizes().train, batch_size));
  const int64_t step_count = steps_per_epoch * settings.epochs;
  Progress progress("training", step_count, state.step);
  const auto start = std::chrono::steady_clock::now() - std::chrono::duration<double>(state.seconds);
  double saved_s = state.seconds;
  std::vector<int> order;
  while (state.step < step_count) {
    const int64_t place = state.step % steps_per_epoch;
    const auto epoch = static_cast<int>(state.step / steps_per_epoch);
    if (place == 0 || order.empty()) order = epoch_order(task, epoch);
    take_step(std::span(order).subspan(place * batch_size, batch_size), step_count);
    progress.advance(1, progress_note(state, epoch));
    const double train_loss = state.epoch_tally.loss;
    if (place + 1 == steps_per_epoch) finish_epoch(epoch + 1);
    const double loss =
        train_loss + (state.record.epochs.empty() ? 0 : state.record.epochs.back().validation.loss);
    if (!std::isfinite(loss)) {
      fs::remove(checkpoint);  // It leads only here, and would stand in the way of other settings.
      throw JobError("training diverged at step {}; lower train.learning_rate", state.step);
    }
    state.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (state.step == steps_per_epoch || state.seconds - saved_s > kCheckpointPeriodS) {
      save();
      saved_s = state.seconds;
    }
  }
  learner.store();
  state.record.images_per_s = static_cast<double>(step_count * batch_size) / state.seconds;
}

}  // namespace

void train(const TrainingJob& job, const Peers& peers) {
  const Task task = Task::load(job);
  log_info(fmt::format("the network has {} weights and takes {:.1f} M multiply-adds",
                       task.network.weight_count(),
                       1e-6 * static_cast<double>(task.network.multiply_adds())));
  const fs::path checkpoint = job.out / "checkpoint.bin";
  TrainingState state = TrainingState::resume(task, checkpoint, job.overwrite);
  const Lesson::Sizes sizes = task.lesson->sizes();
  if (!peers.all_have(fmt::format("{} {} {}", task.lesson->fingerprint(), sizes.train, state.step)))
    throw JobError(
        "the ranks read different images or checkpoints; put --data and --out on a disk that all share");
  state.record.samples = sizes.train - sizes.repeats + sizes.validation;
  state.record.validation_samples = sizes.validation;
  state.record.skipped = sizes.skipped;
  if (const size_t shards = divide_up(task.settings.batch_size, task.settings.shard_size);
      std::cmp_less(shards, peers.seat().ranks)) {
    log_warning(fmt::format("a batch has only {} shards, so the other ranks idle; raise --batch-size to {}",
                            shards, peers.seat().ranks * task.settings.shard_size));
  }
  const std::unique_ptr<Learner> learner =
      job.device == "cpu" ? processor_learner(task, state) : device_learner(task, state, job.device);
  Training{task, peers, checkpoint, state, *learner}.run();
  if (!peers.leads()) return;
  write_file(job.out / kRecordFile, to_text(state.record));
  write_file(job.out / kModelFile,
             to_onnx(task.network, state.weights, {{kPixelMean}, {kPixelGain}}, task.info));
  fs::remove(checkpoint);
}

}  // namespace whimbrel
