// Between YAML text and Config values.

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

using Value = Config::Value;

constexpr int kFormatVersion = 1;
constexpr int kMostValues = 100'000;  // Aliases can make a small file expand without bound.
constexpr int kMostNesting = 50;
constexpr int kMostExtends = 16;

Value::Pointer convert(const YAML::Node& node, const std::string& file, int line, int depth, int& count) {
  if (++count > kMostValues || depth > kMostNesting) {
    throw InputError("{}: more than {} values or {} levels; look for an alias that repeats itself", file,
                     kMostValues, kMostNesting);
  }
  if (node.IsNull()) return nullptr;
  auto value = std::make_shared<Value>(Value{.file = file, .line = line});
  if (node.IsScalar()) {
    value->kind = Value::Kind::kScalar;
    value->scalar = node.Scalar();
  } else if (node.IsSequence()) {
    value->kind = Value::Kind::kList;
    for (const auto& item : node) {
      value->children.emplace_back("", convert(item, file, item.Mark().line + 1, depth + 1, count));
    }
  } else {
    for (const auto& entry : node) {
      const std::string key = lower_case(entry.first.Scalar());
      const int key_line = entry.first.Mark().line + 1;
      if (value->find(key)) throw InputError("{}:{}: '{}' is given twice; keep one", file, key_line, key);
      if (auto child = convert(entry.second, file, key_line, depth + 1, count)) {
        value->children.emplace_back(key, std::move(child));
      }
    }
  }
  return value;
}

Value::Pointer merge(const Value::Pointer& base, const Value::Pointer& changes) {
  if (!base || base->kind != Value::Kind::kMap || changes->kind != Value::Kind::kMap) return changes;
  auto merged = std::make_shared<Value>(*changes);
  merged->children = base->children;
  for (const auto& [key, child] : changes->children) {
    const auto found = std::ranges::find_if(merged->children, [&](auto& old) { return old.first == key; });
    if (found == merged->children.end()) {
      merged->children.emplace_back(key, child);
    } else {
      found->second = merge(found->second, child);
    }
  }
  return merged;
}

YAML::Node to_yaml(const Value::Pointer& value) {
  if (!value) return {};
  if (value->kind == Value::Kind::kScalar) return YAML::Node(value->scalar);
  YAML::Node node(value->kind == Value::Kind::kList ? YAML::NodeType::Sequence : YAML::NodeType::Map);
  for (const auto& [key, child] : value->children) {
    if (node.IsMap()) {
      node[key] = to_yaml(child);
    } else {
      node.push_back(to_yaml(child));
    }
  }
  return node;
}

}  // namespace

Config Config::parse(const std::string& text, const std::string& source_name) {
  try {
    int count = 0;
    return {convert(YAML::Load(text), source_name, 1, 0, count), source_name, ""};
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: not valid YAML: {}; check its indentation (spaces, not tabs) and brackets",
                     source_name, error.mark.line + 1, error.msg);
  }
}

Config Config::load(const fs::path& path, const std::string& shipped_folder) {
  Value::Pointer merged;
  fs::path next = path;
  for (int depth = 0; !next.empty(); ++depth) {
    if (depth > kMostExtends) throw InputError("{}: 'extends' goes round in a circle", path.string());
    const Config file = parse(read_file(next), next.string());
    if (!file.is_map()) file.fail("expected lines of 'key: value'");
    if (file["format"] && file["format"].integer(1) > kFormatVersion) {
      file["format"].fail(fmt::format("this Whimbrel reads format {}; upgrade it", kFormatVersion));
    }
    next.clear();
    if (const Config base = file["extends"]) {
      const bool is_file = shipped_folder.empty() || fs::is_regular_file(base.path());
      next = is_file ? base.path() : find_resource(shipped_folder, base.text(), ".yaml");
    }
    auto own = std::make_shared<Value>(*file.value_);
    std::erase_if(own->children,
                  [](auto& child) { return child.first == "format" || child.first == "extends"; });
    merged = merged ? merge(own, merged) : own;
  }
  return {merged, path.string(), ""};
}

Config Config::changed_by(const Config& changes) const {
  return changes ? Config(merge(value_, changes.value_), place_, key_) : *this;
}

std::string Config::dump() const { return YAML::Dump(to_yaml(value_)) + "\n"; }

}  // namespace whimbrel
