#pragma once

#include <atomic>
#include <optional>

#include "whimbrel/cli/fly/simulator.h"
#include "whimbrel/flight/log.h"
#include "whimbrel/report/video.h"

namespace whimbrel {

// Everything that `fly` leaves in its folder.
class Recorder {
 public:
  // Throws InputError if the folder holds a flight already.
  static void check_folder(const fs::path& folder, bool overwrite);

  // `keeps_truth` says that the simulator writes this flight's truth beside it.
  Recorder(FlightLog::Options options, bool with_video, bool keeps_truth);

  // Makes the flight report to this recorder.
  void listen_to(FlightOptions& options);

  // Writes the track, the video and the report.
  Result finish(const std::string& skill, const Goal& goal, const Flown& flown);

 private:
  fs::path folder_;
  fs::path video_file_;
  std::optional<FlightLog> log_;
  std::optional<FlightVideo> video_;
};

// From now on Ctrl-C, a kill without -9 and a dropped terminal only set this flag, however often they come,
// and Ctrl-Z and a closed pipe do nothing: any of them would otherwise leave the vehicle on its last command.
const std::atomic<bool>* catch_interruptions();

// From now on a message that a stalled terminal or pipe cannot take is dropped, instead of holding up its
// thread.
void never_wait_for_terminal();

}  // namespace whimbrel
