#pragma once

// Users' text on its way in from files, and on its way out to terminals and pages.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

// A text file as UTF-8 with \n between its lines, whichever byte order mark and line ends it was saved with.
// Throws InputError if it is not text.
std::string read_text(const fs::path& path);

// Views of its lines. Blank ones stay, to keep the numbers.
std::vector<std::string_view> lines_of(std::string_view text);

std::string trimmed(std::string_view text);
std::string lower_case(std::string text);

// With a decimal point in any locale. It may be NaN or infinite.
std::optional<double> parse_double(std::string_view text);

// Valid UTF-8: a byte that is not becomes \xNN, so that different names stay different.
std::string as_utf8(std::string_view text);

// The same, and so do the control characters by which a name could give orders to a terminal.
std::string printable(std::string_view text);

}  // namespace whimbrel
