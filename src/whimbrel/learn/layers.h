#pragma once

#include <vector>

#include "whimbrel/learn/network.h"

namespace whimbrel {

// Appends the nodes and parameters of one YAML layer, which reads the values `inputs`. Returns its value.
int add_layer(Network& network, const Config& layer, const std::string& name, const std::vector<int>& inputs,
              int output_count);

}  // namespace whimbrel
