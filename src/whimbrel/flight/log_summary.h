#pragma once

#include <vector>

#include "whimbrel/core/findings.h"
#include "whimbrel/flight/log_entries.h"

namespace whimbrel {

// The path from the side and from above, as the vehicle estimated it.
Section estimated_path_section(const LoggedFlight& flight, const Goal& goal);

// What the skill saw and decided, and what the supervisor did about it.
std::vector<Section> decision_sections(const LoggedFlight& flight);

}  // namespace whimbrel
