#pragma once

#include <array>
#include <vector>

#include "whimbrel/core/findings.h"
#include "whimbrel/flight/log_entries.h"

namespace whimbrel {

// Height against time, and the path from above, with a line for each leg that `names` holds.
std::array<Plot, 2> path_plots(const std::vector<LoggedFlight::Moment>& moments,
                               const std::vector<std::string>& names);

// The same, as the vehicle estimated it.
Section estimated_path_section(const LoggedFlight& flight, const Goal& goal);

// What the skill saw and decided, and what the supervisor did about it.
std::vector<Section> decision_sections(const LoggedFlight& flight);

}  // namespace whimbrel
