#pragma once

// Pretrained networks that a recipe builds on. Their graphs are in recipes/backbones/, and their weights come
// from Hugging Face or a file. docs/formats.md describes the keys.

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/learn/network.h"

namespace whimbrel {

struct Backbone {
  struct Part {
    Config layer;
    std::string convolution;  // The names that its weights have in the file; empty if it has none.
    std::string batch_norm;
  };

  // Of a recipe's `network` section, if that names one.
  static std::optional<Backbone> of(const Config& network);

  // Appends the layer that turns the trainer's pixels into those that the backbone learnt from, and returns
  // its value. Folding it into the first convolution would be wrong at the padded border.
  static int add_normalisation(Network& network);

  // Fills those of the network's parameters that are the backbone's. Throws HubError if they must be
  // downloaded and cannot be, and InputError if the file is damaged or another network's.
  void load(const Network& network, Weights& weights) const;

  // Downloads now what `load` would.
  void fetch() const;

  std::string repository;  // Such as timm/resnet18.a1_in1k.
  bool is_usual_repository = true;
  fs::path local_weights;  // A file or folder that stands for the repository.
  std::string credits;
  std::vector<Part> parts;  // Every layer has a name.
};

inline constexpr const char* kNormalisationLayer = "normalise";

}  // namespace whimbrel
