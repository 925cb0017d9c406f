// Material scripts, CSV, YAML, flight logs and safetensors.

#include "fuzz/target.h"
#include "whimbrel/core/csv.h"
#include "whimbrel/flight/log.h"
#include "whimbrel/flight/log_summary.h"
#include "whimbrel/learn/backbone.h"
#include "whimbrel/world/sdf/material_script.h"

namespace whimbrel::fuzz {
namespace {

bool material_script(const std::string& input) {
  const auto read = [](const std::string& text) {
    ScriptMaterials materials;
    parse_material_script(text, materials);
    std::string all;
    for (const auto& [name, material] : materials) {
      const Colour colour = material.diffuse.value_or(material.ambient.value_or(Colour::Zero()));
      require(colour.allFinite(), "a colour is finite");
      require(material.texture_scale.inverse().allFinite(), "a texture repeats a finite number of times");
      require(stock_colour(name).has_value() == name.starts_with("Gazebo/"), "Gazebo's names have a colour");
      all += fmt::format("{} {} {} {} {};", name, material.texture, colour.sum(),
                         material.texture_scale.sum(), material.cut_out);
    }
    std::erase(all, '\r');  // A quotation may run over the end of a line.
    return all;
  };
  const std::string materials = read(input);
  if (is_plain(input)) require(read(saved_on_windows(input)) == materials, "CRLF changes no material");
  return !materials.empty();
}

bool csv(const std::string& input) {
  static const TemporaryFolder kFolder;
  const auto read = [](const std::string& text) {
    return unless_refused("log.csv", [&] {
      std::string all;
      size_t line = 1;
      for (const CsvRow& row : read_csv_numbers(kFolder.write("log.csv", text), {"t", "z"}, "add it")) {
        require(row.values.size() == 2, "a row has the columns that were asked for");
        require(std::exchange(line, row.line) < row.line, "rows come in order, below the header");
        all += fmt::format("{} {} {};", row.line, row.values[0], row.values[1]);
      }
      return all;
    });
  };
  const std::optional<std::string> rows = read(input);
  if (is_plain(input)) require(read(saved_on_windows(input)) == rows, "CRLF changes no row");
  return rows.has_value();
}

// Reads each value in every way, and gives the whole tree as text.
std::string walk(const Config& value) {
  if (!value) return "~";
  std::string all = value.is_map() ? "{" : value.is_list() ? "[" : "'" + value.text();
  if (value.is_map()) {
    for (const std::string& key : value.keys()) all += key + ":" + walk(value[key]);
  } else if (value.is_list()) {
    for (const Config& item : value.items()) all += walk(item);
  } else {
    const auto number = unless_refused("a.yaml", [&] { return value.number(-1e9, 1e9); });
    require(std::abs(number.value_or(0)) <= 1e9, "a number is within its range");
    const auto whole = unless_refused("a.yaml", [&] { return value.integer(-1e9, 1e9); });
    require(!whole || *whole == number, "an integer is the same number");
    unless_refused("a.yaml", [&] { return value.boolean(); });
  }
  return all + ";";
}

// A model stores its recipe as `dump` writes it.
bool config(const std::string& input) {
  const auto parsed = unless_refused("a.yaml", [&] { return Config::parse(input, "a.yaml"); });
  if (!parsed) return false;
  const std::string tree = walk(*parsed);
  require(walk(parsed->changed_by(*parsed)) == tree, "extending itself changes nothing");
  if (const std::string dumped = parsed->dump(); is_plain(tree) && parsed->is_map())
    require(walk(Config::parse(dumped, "a.yaml")) == tree, "what is dumped reads back the same");
  return true;
}

bool flight_log(const std::string& input) {
  static const TemporaryFolder kFolder;
  static const fs::path kFrames = kFolder.write(kFramesFile, "\xff\xd8 no picture \xff\xd9");
  kFolder.write(kLogFile, input);
  const auto flight = unless_refused(kLogFile, [] { return LoggedFlight::read(kFolder.path()); });
  if (!flight) return false;
  require(!decision_sections(*flight).empty() && !estimated_path_section(*flight, {}).figures.empty(),
          "a log that is taken can be reported on");
  return true;
}

// A first line stands for the header, and gets its length put before it.
bool safetensors(const std::string& input) {
  static const TemporaryFolder kFolder;
  std::string bytes = input;
  if (const uint64_t length = input.find('\n'); length != std::string::npos)
    bytes.replace(length, 1, "").insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  const Backbone backbone{.local_weights = kFolder.write("a.safetensors", bytes),
                          .parts = {{Config::parse("name: stem", "layers"), "conv", "norm"}}};
  const Network network{.parameters = {{.name = "normalise.mean", .shape = {3}},
                                       {.name = "normalise.variance", .shape = {3}, .offset = 3},
                                       {.name = "stem.weight", .shape = {2, 1}, .offset = 6},
                                       {.name = "stem.gain", .shape = {2}, .offset = 8}}};
  return unless_refused(
             "a.safetensors",
             [&] {
               Weights weights(network.weight_count(), std::nanf(""));
               backbone.load(network, weights);
               require(std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); }),
                       "every weight is set and finite");
               return true;
             })
      .has_value();
}

const std::string kScript = R"(import * from "base.material"
abstract material Base { technique { pass { ambient 0.1 0.2 0.3 1
  diffuse 1 1 0.5 // yellow
  scene_blend alpha_blend
  texture_unit { texture "old brick.png"
    scale 0.1 2 } } } }
/* inherits */ material Gazebo/Wall : Base { set_texture_alias map wall.png
  alpha_rejection always_pass }
)";

const std::string kYaml = R"(# A recipe
Train: &usual {epochs: 3, rate: 1e-3, mirror: yes}
layers:
  - {name: "a b", size: [1, -2.5, ~]}
  - *usual
note: |
  two
  lines
)";

const std::string kLog = R"({"format":1,"legs":[{"name":"out"}]}
{"kind":"tick","t":0.1,"state":"flying","leg":1,"position":[1,2,3]}
{"kind":"decision","t":0.2,"status":"up","classes":{"a":0.5},"frame":{"t":0.1,"offset":0,"bytes":16}}
{"kind":"decision","t":0.3,"status":"","classes":{},"boxes":[{"class":"b","score":1,"xyxy":[0,0,1,null]}]}
{"kind":"tick","t":0.4,"sta)";

std::string weights_file(const std::string& type, size_t bytes) {
  return fmt::format(
      R"({{"__metadata__":{{}},"conv.weight":{{"dtype":"{0}","shape":[2,1],"data_offsets":[0,{1}]}},)"
      R"("norm.weight":{{"dtype":"{0}","shape":[2],"data_offsets":[{1},{2}]}}}})"
      "\n{3}",
      type, 2 * bytes, 4 * bytes, std::string(4 * bytes, '1'));
}

}  // namespace

std::vector<Target> text_targets() {
  return {{"material_script", material_script, {kScript}},
          {"csv",
           csv,
           {"Flight 3\nT,\"x, m\",z\n0,1,+2.5\n# pause\n\n1e-1,,\n", "t;z\n0,5;\"-1\"\n", "z\tt\n1\t2"}},
          {"config", config, {kYaml}},
          {"flight_log", flight_log, {kLog}, {R"({"format":1,"legs":[""]})", R"({"format":1e39})"}},
          {"safetensors",
           safetensors,
           {weights_file("F32", 4), weights_file("BF16", 2), weights_file("F16", 2)}}};
}

}  // namespace whimbrel::fuzz
