#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"

namespace CLI {
class App;
}

namespace whimbrel {

// Declares a command's arguments. A name without dashes is positional. The value that a variable holds
// beforehand is its default. CLI11 stays behind this class because it is slow to compile.
class Arguments {
 public:
  explicit Arguments(CLI::App& command) : command_(command) {}

  void flag(const std::string& name, bool& value, const std::string& help);
  void text(const std::string& name, std::string& value, const std::string& help);
  void texts(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void path(const std::string& name, fs::path& value, const std::string& help);
  void number(const std::string& name, double& value, double low, double high, const std::string& help);
  void number(const std::string& name, std::optional<double>& value, double low, double high,
              const std::string& help);
  void integer(const std::string& name, int& value, int low, int high, const std::string& help);
  void integer(const std::string& name, std::optional<int>& value, int low, int high,
               const std::string& help);

  // From `fewest` to `most` finite numbers with commas between, such as X,Y,Z.
  void numbers(const std::string& name, std::vector<double>& values, size_t fewest, size_t most,
               const std::string& help);

  void seed(uint64_t& value);
  void overwrite(bool& value);
  void require(const std::string& name);

 private:
  CLI::App& command_;
};

struct Result {
  nlohmann::ordered_json json;  // Printed under --json.
  std::string text;             // Printed otherwise.
  bool failed = false;          // Exit status 1.
  bool quiet = false;           // Another process prints it.
};

inline constexpr int kJobFailed = 1;
inline constexpr int kBadInput = 2;

// Prints the error, and returns the exit status for it.
int report_failure(const std::exception& error);

// Every command also gets --json and --threads.
class Subcommand {
 public:
  Subcommand() = default;
  Subcommand(const Subcommand&) = delete;
  Subcommand& operator=(const Subcommand&) = delete;
  virtual ~Subcommand() = default;

  virtual void declare(Arguments& arguments) = 0;
  virtual Result run() = 0;
};

struct Registration {
  std::string name;
  std::string summary;
  std::string example;
  std::function<std::unique_ptr<Subcommand>()> make;
};

std::vector<Registration>& registered_commands();

// Use it once in the command's file: const bool kRegistered = register_command<Fly>("fly", ...);
template <class Kind>
bool register_command(const std::string& name, const std::string& summary, const std::string& example) {
  registered_commands().push_back({name, summary, example, [] { return std::make_unique<Kind>(); }});
  return true;
}

}  // namespace whimbrel
