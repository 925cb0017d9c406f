#pragma once

// The lines of a flight log, and reading them back.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/flight/flight.h"

namespace whimbrel {

nlohmann::ordered_json log_entry(const Goal& goal);
nlohmann::ordered_json log_entry(const Tick& tick);
nlohmann::ordered_json log_entry(const Observation& observation, const Decision& decision);

// Those in a log's header. A flight that is no mission has none.
std::vector<std::string> leg_names(const nlohmann::json& header);

// The text after its leg's name, if it has a leg.
std::string in_leg(const std::vector<std::string>& names, int leg, const std::string& text);

struct LoggedFlight {
  struct Moment {
    double time_s = 0;
    std::optional<Vec3> position_W;
    std::string state;
    int leg = 0;
  };
  struct Choice {
    double time_s = 0;
    std::string status;
    std::vector<std::pair<std::string, float>> classes;
    std::vector<Decision::Sighting> boxes;
    double frame_s = 0;
    size_t frame_offset = 0;  // In the frames file.
    size_t frame_bytes = 0;   // Zero without a frame.
    int leg = 0;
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
