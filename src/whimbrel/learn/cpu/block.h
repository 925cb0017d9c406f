#pragma once

#include <optional>

#include "whimbrel/learn/cpu/convolution.h"

namespace whimbrel::cpu {

// A layer's convolution, batch norm and piecewise-linear activation, run as one.
class Block {
 public:
  // What the backward pass needs of the forward one.
  struct Trace {
    Activation activation;
    Moments moments;  // Of batch norm.
  };

  // The block that starts at this node, if one does. The network must outlive it.
  static std::optional<Block> at(const Network& network, size_t node, bool in_bfloat16);

  size_t node_count() const { return node_count_; }

  // Takes the weights as they are now.
  void load(const Weights& weights, bool for_input_errors);

  // With the stored statistics.
  void infer(const std::byte* x, int samples, std::byte* y) const;

  // With the samples' own statistics, which take the stored ones' places in `gradient`. `z` is as large as
  // `y`.
  Trace forward(const std::byte* x, int samples, std::byte* z, std::byte* y, Weights& gradient) const;

  // Fills its parameters' places in `gradient`, and `x_errors` unless that is null. It spoils `z`.
  void backward(const Trace& trace, const std::byte* x, int samples, std::byte* z, const std::byte* y_errors,
                std::byte* x_errors, Weights& gradient) const;

 private:
  Block(const Network& network, const Node& node, bool in_bfloat16);

  Map map_of(std::byte* values, int samples) const;
  Activation normalising(const Moments& moments) const;

  Convolution convolution_;
  bool in_bfloat16_;
  int channels_;
  size_t pixels_;
  size_t node_count_ = 1;
  const Parameter* kernel_;
  const Parameter* bias_ = nullptr;
  const Parameter* gain_ = nullptr;  // These three are null without batch norm.
  const Parameter* mean_ = nullptr;
  const Parameter* variance_ = nullptr;
  Activation plain_;   // The gain and the bias alone.
  Activation stored_;  // With the stored statistics.
};

}  // namespace whimbrel::cpu
