#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

// A value in a YAML file that the user wrote. Every error is an InputError that names the file, line and key.
// Keys ignore letter case. A key with no value is an empty map.
class Config {
 public:
  Config();  // Absent: every lookup gives its default.

  // Checks the top-level `format` version and resolves `extends: OTHER`, whose maps this file's are merged
  // into. OTHER is a path from this file or, given `shipped_folder`, the name of a resource in it.
  static Config load(const fs::path& path, const std::string& shipped_folder = "");
  static Config parse(const std::string& text, const std::string& source_name);

  explicit operator bool() const;
  bool is_map() const;
  bool is_list() const;

  Config operator[](const std::string& key) const;
  std::vector<std::string> keys() const;
  std::vector<Config> items() const;

  // Call this on every map: any other key is an error that suggests the nearest of these.
  void allow_keys(const std::vector<std::string>& known) const;

  // These throw if the value is absent, of another type or out of range. Numbers are finite.
  double number(double low = -1e30, double high = 1e30) const;
  int integer(int low = -2'000'000'000, int high = 2'000'000'000) const;
  bool boolean() const;
  std::string text() const;
  std::string choice(const std::vector<std::string>& choices) const;  // Ignores letter case.
  std::vector<double> numbers(size_t count, double low = -1e30, double high = 1e30) const;
  fs::path path() const;  // Relative to the file that holds the value.

  // These leave `value` at its default if the key is absent.
  void read(const std::string& key, double& value, double low, double high) const;
  void read(const std::string& key, int& value, int low, int high) const;
  void read(const std::string& key, bool& value) const;
  void read(const std::string& key, std::string& value) const;

  [[noreturn]] void fail(const std::string& problem) const;

  // This value with `changes` merged into it, as by `extends`.
  Config changed_by(const Config& changes) const;

  // This value as YAML, with `extends` resolved.
  std::string dump() const;

  struct Value;

 private:
  Config(std::shared_ptr<const Value> value, std::string place, std::string key);

  std::shared_ptr<const Value> value_;
  std::string place_;  // FILE:LINE of the value or, if it is absent, of the map that lacks it.
  std::string key_;
};

}  // namespace whimbrel
