#pragma once

#include <string>

#include "whimbrel/core/findings.h"

namespace whimbrel {

// The table in aligned columns, for a terminal.
std::string as_text(const Table& table);

}  // namespace whimbrel
