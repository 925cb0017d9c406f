#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/lab/identify/flight_log.h"

namespace whimbrel::identify {

struct Fit {
  struct Parameter {
    std::string key;  // As in a vehicle file.
    double value = 0;
    std::optional<double> uncertainty;  // As a share of the value. Empty if the logs cannot determine it.
  };

  Airframe airframe;
  std::vector<Parameter> parameters;
};

// Least squares on the specific force in flight. What the logs cannot determine keeps its value in `base`.
Fit fit_airframe(const Airframe& base, const std::vector<FlightLog>& logs);

}  // namespace whimbrel::identify
