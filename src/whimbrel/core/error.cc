#include "whimbrel/core/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace whimbrel {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return "remove it";
  // A name typed without its unit, such as mass for mass_kg, is as near as a typing slip.
  const auto distance = [&](const std::string& name) {
    return !unknown.empty() && name.starts_with(unknown) ? 1 : edit_distance(unknown, name);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= 1 + unknown.size() / 4) return fmt::format("did you mean '{}'?", nearest);
  return fmt::format("use one of: {}", fmt::join(known, ", "));
}

}  // namespace whimbrel
