#pragma once

#include <tbb/cache_aligned_allocator.h>

#include <Eigen/Core>
#include <span>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/core/random.h"
#include "whimbrel/infer/model_info.h"
#include "whimbrel/learn/reinforcement/kernels.h"

namespace whimbrel {

using AlignedFloats = std::vector<float, tbb::cache_aligned_allocator<float>>;

inline Eigen::Map<Eigen::ArrayXf> as_array(AlignedFloats& values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

// A chain of linear layers with tanh or ReLU between them, and its gradient.
class Mlp {
 public:
  // What one pass over a batch leaves behind. Each thread needs its own.
  class Pass {
   public:
    std::span<const float> output(int row) const { return {&values_.back()[row * stride_], outputs_}; }

    // The loss's derivative by each output. Set all of them before `backward`.
    std::span<float> error(int row) { return {&errors_.back()[row * stride_], outputs_}; }

   private:
    friend class Mlp;
    Strided inputs_{};
    int rows_ = 0;
    size_t outputs_ = 0;
    size_t stride_ = 0;
    std::vector<AlignedFloats> values_;
    std::vector<AlignedFloats> errors_;
  };

  // `network` is a recipe's layer graph. The last layer's first weights are scaled by `head_gain`.
  Mlp(const Config& network, int inputs, int outputs, double head_gain, Random random);

  // Reads the first numbers of each of `rows` rows, which must stay in place until `backward`.
  void forward(const float* inputs, int row_step, int rows, Pass& pass) const;

  // Adds to `gradient`, which is laid out as the weights are.
  void backward(Pass& pass, AlignedFloats& gradient) const;

  size_t size() const { return weights_.size(); }
  void move_by(const Eigen::ArrayXf& change);

  // A model file of the first `outputs` outputs.
  std::string to_onnx(int outputs, const ModelInfo& info) const;

  // Takes the weights of a model file or a skill's shipped model. Throws InputError if they do not fit.
  void load(const std::string& model, int outputs);

 private:
  // Its weights are a row for each input and then a row of biases, each `stride` long.
  struct Layer {
    std::string name;
    int inputs;
    int outputs;
    int stride;
    size_t first;
    Activation activation = Activation::kNone;
    AlignedFloats transposed;

    size_t at(int input, int output) const { return first + static_cast<size_t>(input) * stride + output; }
  };

  void transpose();

  Config network_;
  std::vector<Layer> layers_;
  AlignedFloats weights_;
};

// Adam, after the gradient has been shortened to at most `longest`.
class Adam {
 public:
  Adam(size_t size, double longest);

  // The change to make to the weights.
  const Eigen::ArrayXf& step(const Eigen::Ref<const Eigen::ArrayXf>& gradient, double learning_rate);

 private:
  double longest_;
  int steps_ = 0;
  Eigen::ArrayXf mean_;
  Eigen::ArrayXf mean_square_;
  Eigen::ArrayXf change_;
};

}  // namespace whimbrel
