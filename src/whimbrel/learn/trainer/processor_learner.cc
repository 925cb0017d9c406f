// Each thread paints a shard and takes it through the network, with no threads inside the operators.

#include <ATen/ops/empty.h>
#include <tbb/parallel_for.h>

#include <bit>

#include "whimbrel/learn/trainer/graph.h"
#include "whimbrel/learn/trainer/learner.h"
#include "whimbrel/learn/trainer/optimizer.h"

namespace whimbrel {
namespace {

// A normalised byte has eight significant bits, so its bfloat16 is exactly the top half of its float.
template <class Bits>
void normalise(const cv::Mat& rgb, Bits* __restrict out) {
  for (const uint8_t level : std::span(rgb.data, 3 * rgb.total()))
    *out++ = std::bit_cast<uint32_t>((level - kPixelMean) * kPixelGain) >> (32 - 8 * sizeof(Bits));
}

// The bytes' own order is channels-last, which the convolutions are fastest in.
at::Tensor paint(const Shard& shard, cv::Size size, at::ScalarType type) {
  const at::Tensor input = at::empty({std::ssize(shard.pictures), size.height, size.width, 3}, type);
  cv::Mat canvas(size, CV_8UC3);
  for (size_t i = 0; i < shard.pictures.size(); ++i) {
    shard.pictures[i].paint(canvas);
    if (type == at::kFloat) {
      normalise(canvas, static_cast<uint32_t*>(input.data_ptr()) + i * 3 * size.area());
    } else {
      normalise(canvas, static_cast<uint16_t*>(input.data_ptr()) + i * 3 * size.area());
    }
  }
  return input.permute({0, 3, 1, 2});
}

class ProcessorLearner : public Learner {
 public:
  ProcessorLearner(const Task& task, TrainingState& state)
      : task_(task),
        state_(state),
        type_(task.in_bfloat16 ? at::kBFloat16 : at::kFloat),
        graph_(task.network, view_of(state.weights)) {
    graph_.make_blocks(task.in_bfloat16);
    graph_.load_blocks(state.weights, 0, true);
  }

  std::vector<LossTally> backpropagate(size_t shards, const ShardMaker& make) override {
    gradients_.resize(shards);
    return on_all_threads(shards, [&](size_t i) {
      Shard shard = make(i);
      gradients_[i].resize(state_.weights.size());
      return graph_.backpropagate(paint(shard, task_.info.input_size, type_), {&shard, 1},
                                  view_of(gradients_[i]), &gradients_[i]);
    });
  }

  const std::vector<Weights>& gradients() override { return gradients_; }

  void descend(double learning_rate) override {
    optimize(task_, learning_rate, gradients_, gradients_.size(), state_);
    reload();
  }

  std::vector<LossTally> evaluate(size_t shards, const ShardMaker& make) override {
    Graph in_float(task_.network, view_of(state_.weights));
    in_float.make_blocks(false);
    in_float.load_blocks(state_.weights, 0, false);
    return on_all_threads(shards, [&](size_t i) {
      Shard shard = make(i);
      return in_float.evaluate(paint(shard, task_.info.input_size, at::kFloat), {&shard, 1});
    });
  }

  void reload() override { graph_.load_blocks(state_.weights, task_.network.frozen_nodes, true); }
  void store() override {}

 private:
  template <class Work>
  static std::vector<LossTally> on_all_threads(size_t shards, Work work) {
    std::vector<LossTally> tallies(shards);
    tbb::parallel_for(size_t{0}, shards, [&](size_t i) { tallies[i] = work(i).front(); });
    return tallies;
  }

  const Task& task_;
  TrainingState& state_;
  at::ScalarType type_;
  Graph graph_;
  std::vector<Weights> gradients_;
};

}  // namespace

std::unique_ptr<Learner> processor_learner(const Task& task, TrainingState& state) {
  return std::make_unique<ProcessorLearner>(task, state);
}

}  // namespace whimbrel
