#pragma once

#include "whimbrel/lab/avoid/views.h"
#include "whimbrel/lab/lab.h"

namespace whimbrel::avoid {

// The recipe's `camera` and `collect` keys, with what the command line changes.
struct Plan {
  enum class Samples { kBoxes, kCrops, kEnvironments };

  explicit Plan(const Job& job);

  Samples samples = Samples::kBoxes;
  std::vector<std::string> classes = {"box"};
  cv::Size input_size;
  int count = 1000;
  int per_world = 12;
  ViewRules views;
};

// "home", "office" (with warehouses), "dark" or "outdoors".
std::string environment_of(const std::string& world, const std::string& light);

// Throws InputError if the recipe has an unknown key, or cannot train on what the plan collects.
void check_seeing_keys(const Config& recipe, const Plan& plan);

}  // namespace whimbrel::avoid
