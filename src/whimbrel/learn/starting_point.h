#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/learn/onnx_file.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {

// What a job starts from: the model of --init, a pretrained backbone, or chance.
struct StartingPoint {
  explicit StartingPoint(const TrainingJob& job);

  // Merges YAML into the recipe.
  void change_recipe(const std::string& yaml);

  // Of `init`, each array that still has its shape is kept, and in the layer "classes", the rows of the
  // classes that stay.
  Weights weights(const Network& network, const std::vector<std::string>& classes, uint64_t seed) const;

  // The recipe's, the data's, and those of the model or backbone, each once.
  std::string credits(const std::vector<std::string>& of_data) const;

  Config recipe;  // The job's, with --epochs and with the network and input size of --init.
  std::optional<StoredModel> init;
};

}  // namespace whimbrel
