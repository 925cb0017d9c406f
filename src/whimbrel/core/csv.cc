#include "whimbrel/core/csv.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr size_t kMostTitleLines = 100;

std::string_view unpadded(std::string_view text) {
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
    cells.push_back(unpadded(line.substr(start, i - start)));
    start = i + 1;
  }
  return cells;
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
      // NumPy writes the header as a comment.
      for (const auto cell : cells_of(lines[line].substr(lines[line].starts_with('#') ? 1 : 0), separator))
        header.names.push_back(lower_case(std::string(cell)));
      const auto found = std::ranges::count_if(columns, [&](const std::string& column) {
        return std::ranges::count(header.names, lower_case(column)) > 0;
      });
      if (found > most) std::tie(best, most) = std::pair(header, found);
    }
  }
  return best;
}

std::vector<size_t> find_columns(const Header& header, const std::vector<std::string>& columns,
                                 const fs::path& path, const std::string& cure) {
  std::vector<size_t> places;
  for (const std::string& column : columns) {
    const auto count = std::ranges::count(header.names, lower_case(column));
    if (count != 1) {
      throw InputError("{}:{}: there is {} column '{}'; {}", path.string(), header.line + 1,
                       count == 0 ? "no" : "more than one", column, count == 0 ? cure : "rename the others");
    }
    places.push_back(std::ranges::find(header.names, lower_case(column)) - header.names.begin());
  }
  return places;
}

// NaN for a cell that is empty, or says so as R, pandas or a spreadsheet would.
std::optional<double> number_in(std::string cell, bool decimal_comma) {
  if (decimal_comma) std::ranges::replace(cell, ',', '.');
  if (const std::optional<double> number = parse_double(cell)) return number;
  constexpr std::array<std::string_view, 6> kMissing = {"", "na", "n/a", "#n/a", "null", "none"};
  if (std::ranges::count(kMissing, lower_case(cell)) == 0) return std::nullopt;
  return std::numeric_limits<double>::quiet_NaN();
}

// Such as "s, m, m/s2": some text, and nothing that begins like a number.
bool holds_units(const std::vector<std::string_view>& cells, const std::vector<size_t>& places) {
  bool has_text = false;
  for (const size_t place : places) {
    const std::string cell(place < cells.size() ? cells[place] : "");
    if (parse_double(cell.substr(0, 1)) || parse_double(cell.substr(0, 2)) || cell.starts_with("\u2212"))
      return false;
    has_text |= !number_in(cell, false);
  }
  return has_text;
}

// Within quotes, a quote is written twice.
std::string text_of(std::string_view cell) {
  std::string text(cell);
  for (size_t at = 0; (at = text.find("\"\"", at)) != std::string::npos; ++at) text.erase(at, 1);
  return text;
}

}  // namespace

std::vector<CsvRow> read_csv_numbers(const fs::path& path, const std::vector<std::string>& columns,
                                     const std::string& cure) {
  const std::string text = read_text(path);
  const std::vector<std::string_view> lines = lines_of(text);
  const Header header = find_header(lines, columns);
  const std::vector<size_t> places = find_columns(header, columns, path, cure);
  char decimal_mark = 0;
  std::vector<CsvRow> rows;
  for (size_t line = header.line + 1; line < lines.size(); ++line) {
    const bool is_comment = lines[line].starts_with('#') && !lines[line].starts_with("#N/A");
    if (is_comment || lines[line] == lines[header.line]) continue;
    const std::vector<std::string_view> cells = cells_of(lines[line], header.separator);
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    if (line == header.line + 1 && holds_units(cells, places)) continue;
    if (cells.size() > header.names.size() && !cells[header.names.size()].empty()) {
      throw InputError(
          "{}:{}: the row has more cells than the header; with decimal commas, split cells by semicolons",
          path.string(), line + 1);
    }
    CsvRow& row = rows.emplace_back(line + 1, std::vector<double>(columns.size()), text_of(cells[0]));
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string cell(places[i] < cells.size() ? cells[places[i]] : "");
      const std::optional<double> number = number_in(cell, header.separator != ',');
      if (!number) {
        throw InputError("{}:{}: '{:.40}' in column '{}' is not a number; correct it or empty the cell",
                         path.string(), line + 1, cell, columns[i]);
      }
      row.values[i] = *number;
      // Where both marks are in use, one of them groups thousands, and 1.640 would be misread.
      const size_t mark = cell.find_first_of(".,");
      if (mark != std::string::npos &&
          std::exchange(decimal_mark, cell[mark]) == (cell[mark] == '.' ? ',' : '.')) {
        throw InputError(
            "{}:{}: '{:.40}' in column '{}' has another decimal mark than the numbers before it; use one, "
            "and no separator of thousands",
            path.string(), line + 1, cell, columns[i]);
      }
    }
  }
  return rows;
}

}  // namespace whimbrel
