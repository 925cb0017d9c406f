// The images, their augmentation, the network and the optimizer stay on the device. The network's outputs
// come to the host for the loss, and its gradient goes back.

#include <ATen/TensorOperators.h>
#include <ATen/ops/sqrt.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/AutogradState.h>
#include <tbb/parallel_for.h>

#include <map>

#include "whimbrel/learn/cpu/orthogonalise.h"
#include "whimbrel/learn/trainer/device_painter.h"
#include "whimbrel/learn/trainer/graph.h"
#include "whimbrel/learn/trainer/learner.h"
#include "whimbrel/learn/trainer/update_rules.h"

namespace whimbrel {
namespace {

using at::Tensor;

struct DeviceArrays {
  using Array = Tensor;

  static void add_scaled(const Tensor& to, float kept, const Tensor& from, float scale) {
    to.mul_(kept).add_(from, scale);
  }

  static void for_each_weight(const auto& update, auto rule) {
    Tensor first = update.first;
    Tensor second = update.second;
    update.gradient.copy_(rule(update.gradient, first, second));
  }

  static void orthogonalise(const Tensor& values, int rows, float gain, bool in_bfloat16) {
    const Tensor matrix = values.view({rows, -1});
    const Tensor tall = rows > matrix.size(1) ? matrix : matrix.t();
    Tensor x = (tall / (values.norm() + 1e-12F)).to(in_bfloat16 ? at::kBFloat16 : at::kFloat);
    for (int iteration = 0; iteration < cpu::NewtonSchulz::kIterations; ++iteration) {
      const Tensor gram = x.t().mm(x);
      x = x.addmm(x, gram.addmm(gram, gram, cpu::NewtonSchulz::kB, cpu::NewtonSchulz::kC),
                  cpu::NewtonSchulz::kA);
    }
    tall.copy_(x).mul_(gain);
  }
};

class DeviceLearner : public Learner {
 public:
  DeviceLearner(const Task& task, TrainingState& state, at::Device device)
      : task_(task),
        state_(state),
        weights_(view_of(state.weights).to(device, at::kFloat, false, true)),
        first_moments_(view_of(state.first_moments).to(device, at::kFloat, false, true)),
        second_moments_(view_of(state.second_moments).to(device, at::kFloat, false, true)),
        gradient_(at::zeros_like(weights_)),
        graph_(task.network, weights_),
        painter_(task.info.input_size, device) {
    c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
  }

  std::vector<LossTally> backpropagate(size_t shards, const ShardMaker& make) override {
    shards_ = shards;
    gradient_.zero_();
    return in_passes(0, shards, make, [&](const Tensor& input, std::span<Shard> alike) {
      const Tensor part = at::zeros_like(weights_);
      std::vector<LossTally> tallies = graph_.backpropagate(
          input.to(task_.in_bfloat16 ? at::kBFloat16 : at::kFloat), alike, part, nullptr);
      gradient_ += part;
      return tallies;
    });
  }

  const std::vector<Weights>& gradients() override {
    on_host_.resize(1, Weights(state_.weights.size()));
    view_of(on_host_[0]).copy_(gradient_);
    return on_host_;
  }

  void descend(double learning_rate) override {
    gradient_ /= static_cast<double>(shards_);
    const Network& network = task_.network;
    for (const Parameter& parameter : std::span(network.parameters).subspan(network.frozen_parameters)) {
      const auto slice = [&](const Tensor& all) {
        return all.narrow(0, static_cast<int64_t>(parameter.offset), static_cast<int64_t>(parameter.size()));
      };
      Update<DeviceArrays>{task_,
                           parameter,
                           state_.step,
                           slice(weights_),
                           slice(gradient_),
                           slice(first_moments_),
                           slice(second_moments_)}
          .apply(static_cast<float>(learning_rate));
    }
    is_ahead_of_state_ = true;
  }

  std::vector<LossTally> evaluate(size_t shards, const ShardMaker& make) override {
    const size_t per_batch = std::max(1, task_.settings.batch_size / task_.settings.shard_size);
    std::vector<LossTally> tallies;
    for (size_t first = 0; first < shards; first += per_batch) {
      std::ranges::move(in_passes(first, std::min(per_batch, shards - first), make,
                                  [&](const Tensor& input, std::span<Shard> alike) {
                                    return graph_.evaluate(input, alike);
                                  }),
                        std::back_inserter(tallies));
    }
    return tallies;
  }

  void reload() override { weights_.copy_(view_of(state_.weights)); }

  void store() override {
    if (!std::exchange(is_ahead_of_state_, false)) return;
    view_of(state_.weights).copy_(weights_);
    view_of(state_.first_moments).copy_(first_moments_);
    view_of(state_.second_moments).copy_(second_moments_);
  }

 private:
  // Shards of one size go through the network together. A batch has at most two sizes.
  template <class Pass>
  std::vector<LossTally> in_passes(size_t first, size_t count, const ShardMaker& make, Pass pass) {
    std::vector<Shard> shards(count);
    tbb::parallel_for(size_t{0}, count, [&](size_t i) { shards[i] = make(first + i); });
    std::map<size_t, std::vector<Shard>> by_size;
    for (Shard& shard : shards) by_size[shard.pictures.size()].push_back(std::move(shard));
    std::vector<LossTally> tallies;
    for (auto& [size, alike] : by_size) {
      const Tensor input =
          ((painter_.paint(alike) - kPixelMean) * kPixelGain).contiguous(at::MemoryFormat::ChannelsLast);
      std::ranges::move(pass(input, alike), std::back_inserter(tallies));
    }
    return tallies;
  }

  const Task& task_;
  TrainingState& state_;
  Tensor weights_;
  Tensor first_moments_;
  Tensor second_moments_;
  Tensor gradient_;
  Graph graph_;
  DevicePainter painter_;
  size_t shards_ = 0;
  std::vector<Weights> on_host_;
  bool is_ahead_of_state_ = false;
};

}  // namespace

std::unique_ptr<Learner> device_learner(const Task& task, TrainingState& state, const std::string& device) {
  return std::make_unique<DeviceLearner>(task, state, at::Device(device));
}

}  // namespace whimbrel
