// Config files, and how one builds on another.

#include <algorithm>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/foreign_config.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

using Value = Config::Value;

constexpr int kFormatVersion = 1;
constexpr int kMostExtends = 16;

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

Config read_map(const fs::path& path) {
  Config file = Config::parse(read_text(path), path.string());
  if (!file.is_map()) file.fail(file ? "expected lines of 'key: value'" : "the file is empty");
  return file;
}

fs::path base_of(const Config& extends, const std::string& shipped_folder) {
  std::error_code unusable;
  if (fs::is_regular_file(extends.path(), unusable)) return extends.path();
  if (shipped_folder.empty()) extends.fail(fmt::format("there is no file {}", extends.path().string()));
  try {
    return find_resource(shipped_folder, extends.text(), ".yaml");
  } catch (const InputError& error) {
    extends.fail(error.what());
  }
}

// One letter added, dropped or changed, or two swapped.
bool is_slip(std::string_view a, std::string_view b) {
  for (; !a.empty() && b.starts_with(a.front()); a.remove_prefix(1)) b.remove_prefix(1);
  for (; !a.empty() && b.ends_with(a.back()); a.remove_suffix(1)) b.remove_suffix(1);
  return std::max(a.size(), b.size()) == 1 || (a.size() == 2 && std::ranges::is_permutation(a, b));
}

}  // namespace

Config Config::load(const fs::path& path, const std::string& shipped_folder) {
  Value::Pointer merged;
  fs::path next = path;
  for (int depth = 0; !next.empty(); ++depth) {
    const Config file = read_map(next);
    if (file["format"] && file["format"].integer(1) > kFormatVersion) {
      file["format"].fail(fmt::format("this Whimbrel reads format {}; upgrade it", kFormatVersion));
    }
    next.clear();
    if (const Config base = file["extends"]) {
      if (depth == kMostExtends)
        base.fail(fmt::format("it goes round in a circle, or through more than {} files", kMostExtends));
      next = base_of(base, shipped_folder);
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

Config load_foreign_config(const fs::path& path, const std::vector<std::string>& keys) {
  Config file = read_map(path);
  for (const std::string& key : keys) {
    if (file[key]) continue;
    for (const std::string& given : file.keys()) {
      if (is_slip(given, key)) file[given].fail(fmt::format("unknown key; did you mean '{}'?", key));
    }
  }
  return file;
}

bool is_blank(const Config& value) { return !value || (value.is_map() && value.keys().empty()); }

}  // namespace whimbrel
