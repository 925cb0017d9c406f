#pragma once

#include <vector>

#include "whimbrel/learn/network.h"

namespace whimbrel {

// Throws InputError at an unknown type or key.
void check_layer_keys(const Config& layer);

// Appends the nodes and parameters of one YAML layer, which reads the values `inputs`. Returns its value.
int add_layer(Network& network, const Config& layer, const std::string& name, const std::vector<int>& inputs,
              int output_count);

}  // namespace whimbrel
