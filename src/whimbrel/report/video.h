#pragma once

#include <memory>

#include "whimbrel/core/files.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

// A film of what the camera saw, with each decision drawn on it. It plays at the flight's own pace.
class FlightVideo {
 public:
  // The name ends in .mp4 or .avi. Throws InputError if it does not, so make this before the flight.
  // If the encoder falls far behind, a `lockstep` flight waits for it; any other skips pictures.
  explicit FlightVideo(const fs::path& file, bool lockstep = false);

  // Finishes the file if need be, so that a flight that ends in an exception keeps its film.
  ~FlightVideo();

  // Calls come in the order of time; one without a frame is ignored. Drawing and encoding happen on another
  // thread, and their failures are left for `finish` to report.
  void add(const Observation& observation, const Decision& decision);

  // The file appears now. Returns false, and writes nothing, if no frame came. Throws JobError if it failed.
  bool finish();

 private:
  class Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace whimbrel
