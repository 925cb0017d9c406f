#pragma once

#include <string>
#include <variant>
#include <vector>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/infer/classifier.h"

namespace whimbrel {

// "a, b" as its names, without the spaces around them.
std::vector<std::string> split_names(const std::string& text, char separator = ',');

// The arguments that let a command run a plain ONNX classifier from elsewhere.
class ForeignOptions {
 public:
  void declare(Arguments& arguments);

  // Any classifier, or else a detector of ours.
  std::variant<Classifier, Model> open(const std::string& name_or_path) const;

 private:
  ForeignSettings checked_settings() const;

  std::string labels_;
  ForeignSettings settings_;
};

}  // namespace whimbrel
