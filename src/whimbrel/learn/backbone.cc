#include "whimbrel/learn/backbone.h"

#include <algorithm>
#include <cctype>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/learn/layer_builder.h"

namespace whimbrel {
namespace {

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  });
}

Config load_graph(const Config& name, const std::string& architecture) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(resource_folder("recipes") / "backbones")) {
    if (entry.path().stem() == architecture) return Config::load(entry.path());
    names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  name.fail(fmt::format("there is no backbone '{}'; {}", architecture, suggest(architecture, names)));
}

}  // namespace

std::optional<Backbone> Backbone::of(const Config& network) {
  const Config given = network["backbone"];
  if (!given || lower_case(given.text()) == "none") return std::nullopt;
  // [OWNER/]ARCHITECTURE[.TAG]
  const std::string typed = given.text();
  const size_t slash = typed.find('/');
  const std::string owner = slash == std::string::npos ? "timm" : typed.substr(0, slash);
  const std::string name = lower_case(typed.substr(slash + 1));
  if (!is_plain_name(owner) || !is_plain_name(name))
    given.fail("name it like resnet18 or timm/resnet18.a1_in1k; a path goes in network.weights");
  const Config graph = load_graph(given, name.substr(0, name.find('.')));
  const std::string usual = graph["repository"].text();
  Backbone backbone{.repository =
                        owner == "timm" && name.find('.') == std::string::npos ? usual : owner + "/" + name};
  backbone.is_usual_repository = backbone.repository == usual;
  if (network["weights"]) backbone.local_weights = network["weights"].path();
  backbone.credits = fmt::format(
      "{}, from {}", graph["credits"].text(),
      network["weights"] ? "weights that the user supplied"
                         : fmt::format("the weights {} on Hugging Face{}", backbone.repository,
                                       backbone.is_usual_repository
                                           ? " (Ross Wightman's timm, Apache 2.0; trained on ImageNet-1k)"
                                           : ""));
  for (const Config& entry : graph["layers"].items()) {
    const std::vector<Config> fields = entry.items();
    const Config numbered = Config::parse(fmt::format("name: base{}", backbone.parts.size() + 1), usual);
    Part& part = backbone.parts.emplace_back(numbered.changed_by(fields.at(0)));
    if (fields.size() == 1) continue;
    part.convolution = fields.at(1).text();
    part.batch_norm = fields.at(2).text();
  }
  return backbone;
}

int Backbone::add_normalisation(Network& network) {
  const Config no_settings;
  const std::string name = kNormalisationLayer;
  Layer layer{network, no_settings, name, {0}, 0};
  emit_batch_norm(layer);
  return layer.values.front();
}

}  // namespace whimbrel
