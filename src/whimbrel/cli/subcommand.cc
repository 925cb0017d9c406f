#include "whimbrel/cli/subcommand.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

// CLI::Range would let NaN through.
CLI::Validator within(double low, double high) {
  const auto check = [low, high](const std::string& typed) {
    double value = 0;
    const bool fits = CLI::detail::lexical_cast(typed, value) && value >= low && value <= high;
    return fits ? "" : fmt::format("'{}' is not a number from {} to {}", typed, low, high);
  };
  return {check, ""};
}

}  // namespace

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  command_.add_flag(name, value, help);
}

void Arguments::text(const std::string& name, std::string& value, const std::string& help) {
  command_.add_option(name, value, help)->capture_default_str();
}

void Arguments::texts(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  command_.add_option(name, values, help);
}

void Arguments::path(const std::string& name, fs::path& value, const std::string& help) {
  command_
      .add_option_function<std::string>(
          name, [&value](const std::string& typed) { value = typed; }, help)
      ->type_name("PATH")
      ->default_str(value.string());
}

void Arguments::number(const std::string& name, double& value, double low, double high,
                       const std::string& help) {
  command_.add_option(name, value, help)->check(within(low, high))->capture_default_str();
}

void Arguments::number(const std::string& name, std::optional<double>& value, double low, double high,
                       const std::string& help) {
  command_.add_option(name, value, help)->check(within(low, high));
}

void Arguments::integer(const std::string& name, int& value, int low, int high, const std::string& help) {
  command_.add_option(name, value, help)->check(within(low, high))->capture_default_str();
}

void Arguments::integer(const std::string& name, std::optional<int>& value, int low, int high,
                        const std::string& help) {
  command_.add_option(name, value, help)->check(within(low, high));
}

void Arguments::numbers(const std::string& name, std::vector<double>& values, size_t fewest, size_t most,
                        const std::string& help) {
  const auto parse = [&values, name, fewest, most](const std::string& typed) {
    values.clear();
    bool valid = true;
    for (std::string& part : CLI::detail::split(typed, ',')) {
      double& value = values.emplace_back();
      valid = valid && CLI::detail::lexical_cast(CLI::detail::trim(part), value) && std::abs(value) < 1e7;
    }
    if (valid && values.size() >= fewest && values.size() <= most) return;
    const std::string count = fewest == most ? std::to_string(most) : fmt::format("{} to {}", fewest, most);
    throw CLI::ValidationError(name, fmt::format("'{}' is not {} numbers with commas between", typed, count));
  };
  command_.add_option_function<std::string>(name, parse, help)->type_name("N,N,..");
}

void Arguments::seed(uint64_t& value) {
  command_.add_option("--seed", value, "Fixes every random draw")
      ->check(within(0, 1.8e19))
      ->capture_default_str();
}

void Arguments::overwrite(bool& value) { flag("--overwrite", value, "Replace an existing result"); }

void Arguments::require(const std::string& name) { command_.get_option(name)->required(); }

int report_failure(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return report_failure(JobError("out of memory; use fewer --threads, or smaller inputs"));
  std::fputs(("error: " + printable(error.what()) + "\n").c_str(), stderr);
  return dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kJobFailed;
}

std::vector<Registration>& registered_commands() {
  static std::vector<Registration> commands;
  return commands;
}

}  // namespace whimbrel
