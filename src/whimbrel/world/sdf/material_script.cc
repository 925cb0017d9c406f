#include "whimbrel/world/sdf/material_script.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

namespace whimbrel {
namespace {

using Words = std::vector<std::string>;

// Lines of words, without comments. Each brace is a line by itself.
std::vector<Words> statements_of(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Words> statements(1);
  const auto skip_to = [&text](size_t at) { text.remove_prefix(std::min(at, text.size())); };
  while (!text.empty()) {
    const char first = text.front();
    if (text.starts_with("//")) {
      skip_to(text.find('\n'));
    } else if (text.starts_with("/*")) {
      skip_to(text.find("*/", 2));
      skip_to(2);
    } else if (first == '"') {
      skip_to(1);
      statements.back().emplace_back(text.substr(0, text.find('"')));
      skip_to(statements.back().back().size() + 1);
    } else if (const size_t length = text.find_first_of(" \t\r\n{}"); length > 0) {
      statements.back().emplace_back(text.substr(0, length));
      skip_to(length);
    } else {
      if (first == '{' || first == '}') statements.push_back({std::string(1, first)});
      if (first != ' ' && first != '\t') statements.emplace_back();
      skip_to(1);
    }
  }
  std::erase(statements, Words());
  return statements;
}

template <int Count>
std::optional<Eigen::Array<float, Count, 1>> numbers_of(const Words& words) {
  if (words.size() <= Count) return std::nullopt;
  Eigen::Array<float, Count, 1> numbers;
  for (int i = 0; i < Count; ++i) {
    const std::string& word = words[i + 1];
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), numbers[i]);
    if (parsed.ec != std::errc() || !std::isfinite(numbers[i])) return std::nullopt;
  }
  return numbers;
}

void apply(const Words& words, int texture_units, ScriptMaterial& material) {
  const std::string& key = words[0];
  if (words.size() < 2) return;
  if (key == "diffuse") material.diffuse = numbers_of<3>(words);
  if (key == "ambient") material.ambient = numbers_of<3>(words);
  if (key == "alpha_rejection") material.cut_out = words[1] != "always_pass";
  if (key == "scene_blend" && words[1].find("alpha") != std::string::npos) material.cut_out = true;
  if (key == "set_texture_alias" && material.texture.empty()) material.texture = words.back();
  if (texture_units != 1) return;
  if (key == "texture") material.texture = words[1];
  if (const auto scale = numbers_of<2>(words); key == "scale" && scale && (scale->abs() > 1e-6F).all()) {
    material.texture_scale = *scale;
  }
}

}  // namespace

void parse_material_script(std::string_view text, ScriptMaterials& materials) {
  ScriptMaterial* material = nullptr;
  int depth = 0;
  int techniques = 0;
  int texture_units = 0;
  for (Words& words : statements_of(text)) {
    if (words[0] == "{" || words[0] == "}") {
      depth = std::max(0, depth + (words[0] == "{" ? 1 : -1));
    } else if (depth == 0) {
      if (words[0] == "abstract") words.erase(words.begin());
      material = words.size() > 1 && words[0] == "material" ? &materials[words[1]] : nullptr;
      const auto parent = words.size() > 3 && words[2] == ":" ? materials.find(words[3]) : materials.end();
      if (material != nullptr && parent != materials.end()) *material = parent->second;
      techniques = texture_units = 0;
    } else if (material != nullptr) {
      techniques += static_cast<int>(words[0] == "technique");
      texture_units += static_cast<int>(words[0] == "texture_unit");
      if (techniques <= 1) apply(words, texture_units, *material);
    }
  }
}

std::optional<Colour> stock_colour(const std::string& name) {
  // The first word that the name holds decides, so Gazebo/RedGlow is red.
  static const std::vector<std::pair<std::string, Colour>> kColours = {{"DarkGr", {0.175F, 0.175F, 0.175F}},
                                                                       {"FlatBlack", {0.1F, 0.1F, 0.1F}},
                                                                       {"Black", {0.02F, 0.02F, 0.02F}},
                                                                       {"White", {1, 1, 1}},
                                                                       {"RedBright", {0.87F, 0.26F, 0.07F}},
                                                                       {"Red", {1, 0, 0}},
                                                                       {"Green", {0, 1, 0}},
                                                                       {"Sky", {0.13F, 0.44F, 0.7F}},
                                                                       {"Blue", {0, 0, 1}},
                                                                       {"DarkYellow", {0.7F, 0.7F, 0}},
                                                                       {"Yellow", {1, 1, 0}},
                                                                       {"Purple", {1, 0, 1}},
                                                                       {"Magenta", {0.6F, 0, 0.6F}},
                                                                       {"Turquoise", {0, 1, 1}},
                                                                       {"Orange", {1, 0.5F, 0.05F}},
                                                                       {"Indigo", {0.33F, 0, 0.5F}},
                                                                       {"Gold", {0.8F, 0.65F, 0.12F}},
                                                                       {"Wood", {0.42F, 0.24F, 0.1F}},
                                                                       {"Bricks", {0.35F, 0.11F, 0.07F}},
                                                                       {"Grass", {0.1F, 0.22F, 0.04F}},
                                                                       {"Road", {0.08F, 0.08F, 0.08F}},
                                                                       {"way", {0.12F, 0.12F, 0.12F}},
                                                                       {"Gazebo/", {0.7F, 0.7F, 0.7F}}};
  if (!name.starts_with("Gazebo/")) return std::nullopt;
  return std::ranges::find_if(kColours,
                              [&](const auto& entry) { return name.find(entry.first) != std::string::npos; })
      ->second;
}

}  // namespace whimbrel
