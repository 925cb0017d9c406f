#pragma once

#include <string>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

struct CsvRow {
  size_t line = 0;
  std::vector<double> values;  // NaN for an empty cell.
  std::string first_cell;
};

// The named columns of a CSV file, in the order asked for. Names ignore case, and rows above the header are
// skipped. Cells may be quoted, and split by commas, semicolons or tabs; the last two allow decimal commas.
// `cure` ends the message about a missing column.
std::vector<CsvRow> read_csv_numbers(const fs::path& path, const std::vector<std::string>& columns,
                                     const std::string& cure);

}  // namespace whimbrel
