#pragma once

#include <vector>

#include "whimbrel/lab/identify/flight_log.h"
#include "whimbrel/lab/lab.h"

namespace whimbrel::identify {

struct Identified {
  Airframe airframe;
  Summary summary;
};

// Fits `base` to the logs, and scores it on the tests. With no tests, the score is that of a fit to the first
// three quarters of each flight, on the last.
Identified identify(const Airframe& base, const std::vector<FlightLog>& logs,
                    const std::vector<FlightLog>& tests);

}  // namespace whimbrel::identify
