#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/learn/network.h"

namespace whimbrel {

void Network::freeze_through(const std::string& layer) {
  std::vector<std::string> names(nodes.size());
  std::ranges::transform(nodes, names.begin(), &Node::layer);
  const size_t count = names.rend() - std::find(names.rbegin(), names.rend(), lower_case(layer));
  if (count == 0)
    throw InputError("train.freeze: the network has no layer '{}'; {}", layer, suggest(layer, names));
  frozen_nodes = std::max(frozen_nodes, count);
  for (const Node& node : std::span(nodes).first(frozen_nodes)) {
    for (const size_t parameter : node.parameters)
      frozen_parameters = std::max(frozen_parameters, parameter + 1);
  }
  const bool output_is_frozen = std::ranges::any_of(
      outputs, [&](const auto& output) { return static_cast<size_t>(output.second) <= frozen_nodes; });
  if (output_is_frozen || frozen_parameters == parameters.size())
    throw InputError("train.freeze: an output has nothing left to learn after '{}'; name an earlier layer",
                     layer);
}

}  // namespace whimbrel
