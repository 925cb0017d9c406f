#pragma once

#include <optional>
#include <string>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/config.h"

namespace whimbrel {

// The arguments of `train` that stand for keys of the recipe.
class TrainingOptions {
 public:
  void declare(Arguments& arguments);

  // The recipe that `train classify` starts from. By default, that is the pretrained one if its weights can
  // be had, and otherwise the small one.
  Config classify_recipe(const std::string& name, const std::string& init) const;

  Config applied_to(const Config& recipe) const;

  bool has_classes() const { return !classes_.empty(); }

 private:
  std::string network_;
  std::string weights_;
  std::string freeze_;
  std::string optimizer_;
  std::string classes_;
  std::optional<int> side_px_;
  std::optional<int> batch_size_;
  std::optional<double> learning_rate_;
  bool flip_ = false;
};

}  // namespace whimbrel
