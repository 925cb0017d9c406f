#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace whimbrel {

// The user's input is wrong: exit status 2. The message names the file, the line or key, and the cure.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The input was right but the flight or job failed: exit status 1.
class JobError : public std::runtime_error {
 public:
  template <class... Args>
  explicit JobError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The cure for an unknown name: "did you mean 'x'?" if one is near, else the names to choose from.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace whimbrel
