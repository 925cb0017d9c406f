#pragma once

#include <nlohmann/json_fwd.hpp>

#include "whimbrel/core/findings.h"

namespace whimbrel {

// The ticks, paths and legend that page.html draws. A value that is not finite leaves a gap.
nlohmann::json lay_out(const Plot& plot);

}  // namespace whimbrel
