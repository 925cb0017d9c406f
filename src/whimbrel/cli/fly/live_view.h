#pragma once

#include <optional>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/child.h"

namespace whimbrel {

inline constexpr const char* kRecordingFile = "view.rrd";
inline constexpr const char* kTruthFile = "truth.jsonl";

// Shows a flight in Rerun and records it. Another process does that from the flight's files, so the flight
// never waits for it.
class LiveView {
 public:
  void declare_viewer(Arguments& arguments);
  bool names_viewer() const { return !viewer_.empty(); }

  // Throws InputError if it cannot start. If `live`, the files that are there now are an earlier flight's.
  void start(const fs::path& folder, bool live);

  // Adds the recording to the result, if it was started.
  void finish(Result& result);

 private:
  std::string viewer_;
  fs::path recording_;
  std::optional<Child> follower_;
};

}  // namespace whimbrel
