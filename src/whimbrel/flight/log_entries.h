#pragma once

// The lines of a flight log, and reading them back.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/flight/flight.h"

namespace whimbrel {

nlohmann::ordered_json log_entry(const Tick& tick);
nlohmann::ordered_json log_entry(const Observation& observation, const Decision& decision);

struct LoggedFlight {
  struct Moment {
    double time_s = 0;
    std::optional<Vec3> position_W;
    std::string state;
  };
  struct Choice {
    double time_s = 0;
    std::string status;
    std::vector<std::pair<std::string, float>> classes;
    std::vector<Decision::Sighting> boxes;
    size_t frame_offset = 0;  // In the frames file.
    size_t frame_bytes = 0;   // Zero without a frame.
  };

  // Skips lines that a power cut has damaged. Throws InputError if it is no flight log, or a newer one.
  static LoggedFlight read(const fs::path& folder);

  // Empty if the choice has no frame, or a power cut has lost it.
  std::string jpeg(const Choice& choice) const;
  cv::Mat frame(const Choice& choice) const;

  fs::path folder;
  nlohmann::json header;
  std::vector<Moment> moments;
  std::vector<Choice> choices;
};

}  // namespace whimbrel
