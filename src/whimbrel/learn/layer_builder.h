#pragma once

#include <string>
#include <vector>

#include "whimbrel/learn/network.h"

namespace whimbrel {

inline constexpr int kMostChannels = 65'536;

// One layer while it is built. Each node that it emits reads the one before.
struct Layer {
  Dimensions shape() const { return network.shape_of(values.front()); }
  Dimensions map_shape() const;  // Throws InputError for a vector.

  // The layer's own settings.
  int integer(const std::string& key, int value, int most) const;
  int size(const std::string& key) const;

  int parameter(const std::string& suffix, const Dimensions& of, Parameter::Role role, float mean = 0,
                float deviation = 0);
  void emit(Node node);

  Network& network;
  const Config& config;
  const std::string& name;
  std::vector<int> values;
  int output_count;
};

// Emits the layer's activation, if it has one.
void activate(Layer& layer);

void emit_batch_norm(Layer& layer);

// What convolutions and linear layers share: a weight, then a bias or batch norm, then an activation.
void emit_weighted(Layer& layer, Node node, const Dimensions& weight_shape);

}  // namespace whimbrel
