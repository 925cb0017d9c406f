#include "whimbrel/core/csv.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr size_t kMostTitleLines = 100;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kPadding = " \t\"";
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  bool quoted = false;
  for (size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != separator)) continue;
    cells.push_back(trimmed(line.substr(start, i - start)));
    start = i + 1;
  }
  return cells;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

struct Header {
  size_t line = 0;
  char separator = ',';
  std::vector<std::string> names;
};

// The first line that holds the most of the wanted names.
Header find_header(const std::vector<std::string_view>& lines, const std::vector<std::string>& columns) {
  Header best;
  ptrdiff_t most = -1;
  for (size_t line = 0; line < std::min(lines.size(), kMostTitleLines); ++line) {
    for (const char separator : {',', ';', '\t'}) {
      Header header{line, separator};
      for (const auto cell : cells_of(lines[line], separator))
        header.names.push_back(lower_case(std::string(cell)));
      const auto found = std::ranges::count_if(columns, [&](const std::string& column) {
        return std::ranges::count(header.names, lower_case(column)) > 0;
      });
      if (found > most) std::tie(best, most) = std::pair(header, found);
    }
  }
  return best;
}

bool parse_number(std::string cell, bool decimal_comma, double& value) {
  value = std::numeric_limits<double>::quiet_NaN();
  if (decimal_comma) std::ranges::replace(cell, ',', '.');
  const char* end = cell.data() + cell.size();
  const auto result = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
  return cell.empty() || (result.ec == std::errc() && result.ptr == end);
}

}  // namespace

std::vector<CsvRow> read_csv_numbers(const fs::path& path, const std::vector<std::string>& columns,
                                     const std::string& cure) {
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos)
    throw InputError("{} is not plain text; save it as CSV in UTF-8", path.string());
  const std::vector<std::string_view> lines = lines_of(text);
  const Header header = find_header(lines, columns);
  std::vector<size_t> places;
  for (const std::string& column : columns) {
    const auto count = std::ranges::count(header.names, lower_case(column));
    if (count != 1) {
      throw InputError("{}:{}: there is {} column '{}'; {}", path.string(), header.line + 1,
                       count == 0 ? "no" : "more than one", column, count == 0 ? cure : "rename the others");
    }
    places.push_back(std::ranges::find(header.names, lower_case(column)) - header.names.begin());
  }

  std::vector<CsvRow> rows;
  for (size_t line = header.line + 1; line < lines.size(); ++line) {
    if (lines[line].starts_with('#') || lines[line] == lines[header.line]) continue;
    const std::vector<std::string_view> cells = cells_of(lines[line], header.separator);
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    if (cells.size() > header.names.size() && !cells[header.names.size()].empty()) {
      throw InputError(
          "{}:{}: the row has more cells than the header; with decimal commas, split cells by semicolons",
          path.string(), line + 1);
    }
    CsvRow& row = rows.emplace_back(line + 1, std::vector<double>(columns.size()), std::string(cells[0]));
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string cell(places[i] < cells.size() ? cells[places[i]] : "");
      if (!parse_number(cell, header.separator != ',', row.values[i])) {
        throw InputError("{}:{}: '{:.40}' in column '{}' is not a number; correct it or empty the cell",
                         path.string(), line + 1, cell, columns[i]);
      }
    }
  }
  return rows;
}

}  // namespace whimbrel
