#pragma once

#include <memory>
#include <sdf/Root.hh>

#include "whimbrel/world/sdf/staging.h"

namespace whimbrel {

// Runs libsdformat, whose errors and warnings become ours and name the user's own files.
std::unique_ptr<sdf::Root> parse(const Staging& staging);

}  // namespace whimbrel
