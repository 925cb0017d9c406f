#pragma once

#include "whimbrel/core/files.h"
#include "whimbrel/core/findings.h"

namespace whimbrel {

// One self-contained page, with no scripts. It appears whole or not at all, and replaces any file of that
// name.
void write_report(const Findings& findings, const fs::path& html);

}  // namespace whimbrel
