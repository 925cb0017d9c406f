#include "whimbrel/lab/text_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace whimbrel {

std::string as_text(const Table& table) {
  std::vector<std::vector<std::string>> rows = table.rows;
  rows.insert(rows.begin(), table.header);
  std::vector<size_t> widths(table.header.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row.at(i).size());
  }
  std::string text = table.title + "\n";
  for (const auto& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i)
      text += fmt::format("  {:{}}", row[i], i + 1 < widths.size() ? widths[i] : 1);
    text += "\n";
  }
  return text;
}

}  // namespace whimbrel
