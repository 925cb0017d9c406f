#include "whimbrel/core/config.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/foreign_config.h"
#include "whimbrel/core/text.h"

namespace whimbrel {

Config::Value::Pointer Config::Value::find(const std::string& key) const {
  const auto found = std::ranges::find_if(children, [&](auto& child) { return child.first == key; });
  return found == children.end() ? nullptr : found->second;
}

Config::Config() = default;

Config::Config(std::shared_ptr<const Value> value, std::string place, std::string key)
    : value_(std::move(value)), place_(value_ ? value_->place() : std::move(place)), key_(std::move(key)) {}

Config::operator bool() const { return value_ != nullptr; }
bool Config::is_map() const { return value_ && value_->kind == Value::Kind::kMap; }
bool Config::is_list() const { return value_ && value_->kind == Value::Kind::kList; }

void Config::fail(const std::string& problem) const {
  throw InputError("{}: {}{}{}", place_, key_, key_.empty() ? "" : ": ", problem);
}

Config Config::operator[](const std::string& key) const {
  if (value_ && !is_map()) fail("expected lines of 'key: value'");
  return {value_ ? value_->find(lower_case(key)) : nullptr, place_, key_.empty() ? key : key_ + "." + key};
}

std::vector<std::string> Config::keys() const {
  if (!value_) return {};
  if (!is_map()) fail("expected lines of 'key: value'");
  std::vector<std::string> names;
  names.reserve(value_->children.size());
  for (const auto& child : value_->children) names.push_back(child.first);
  return names;
}

std::vector<Config> Config::items() const {
  if (is_blank(*this)) return {};
  if (!is_list()) fail("expected a list, such as [a, b]");
  std::vector<Config> list;
  list.reserve(value_->children.size());
  for (const auto& child : value_->children) {
    list.push_back({child.second, place_, fmt::format("{}[{}]", key_, list.size())});
  }
  return list;
}

void Config::allow_keys(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    // Between braces, `a:1` is a key, and so is the 5 of `a: 0,5`.
    if (key.find(':') != std::string::npos) (*this)[key].fail("put a space after the colon");
    if (parse_double(key) && is_blank((*this)[key]))
      (*this)[key].fail("a comma splits this from its number; write numbers like 1500 or 0.25");
    (*this)[key].fail("unknown key; " + suggest(key, known));
  }
}

std::string Config::text() const {
  if (!value_) fail("missing; add it");
  if (is_blank(*this)) fail("it has no value; give one, or remove the key");
  if (value_->kind != Value::Kind::kScalar) fail("expected a single value");
  return value_->scalar;
}

double Config::number(double low, double high) const {
  const std::string typed = text();
  const double value = parse_double(trimmed(typed)).value_or(NAN);
  if (!std::isfinite(value)) {
    fail(fmt::format("'{}' is not a number; write it like 1500 or 0.25, with no unit or comma", typed));
  }
  if (value < low || value > high) fail(fmt::format("{} is out of range; use {} to {}", typed, low, high));
  return value;
}

int Config::integer(int low, int high) const {
  const double value = number(low, high);
  if (value != std::floor(value)) fail(fmt::format("{} is not a whole number", value));
  return static_cast<int>(value);
}

bool Config::boolean() const {
  const std::string word = choice({"true", "false", "yes", "no", "on", "off"});
  return word == "true" || word == "yes" || word == "on";
}

std::string Config::choice(const std::vector<std::string>& choices) const {
  std::string word = lower_case(text());
  if (std::ranges::find(choices, word) == choices.end()) {
    fail(fmt::format("'{}' is unknown; {}", text(), suggest(word, choices)));
  }
  return word;
}

std::vector<double> Config::numbers(size_t count, double low, double high) const {
  if (!is_list() || items().size() != count) fail(fmt::format("expected a list of {} numbers", count));
  std::vector<double> values;
  for (const Config& item : items()) values.push_back(item.number(low, high));
  return values;
}

fs::path Config::path() const {
  const std::string typed = text();
  return fs::path(value_->file).parent_path() / typed;
}

void Config::read(const std::string& key, double& value, double low, double high) const {
  if (const Config given = (*this)[key]) value = given.number(low, high);
}

void Config::read(const std::string& key, int& value, int low, int high) const {
  if (const Config given = (*this)[key]) value = given.integer(low, high);
}

void Config::read(const std::string& key, bool& value) const {
  if (const Config given = (*this)[key]) value = given.boolean();
}

void Config::read(const std::string& key, std::string& value) const {
  if (const Config given = (*this)[key]) value = given.text();
}

}  // namespace whimbrel
