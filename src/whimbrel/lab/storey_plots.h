#pragma once

#include "whimbrel/core/findings.h"
#include "whimbrel/lab/trial.h"

namespace whimbrel {

// A flight between floors: in three dimensions among the surfaces that it passed over, and unrolled between
// the floor and the ceiling.
std::vector<Figure> storey_plots(const Scenario& scenario, const Trial& trial, const std::string& title);

}  // namespace whimbrel
