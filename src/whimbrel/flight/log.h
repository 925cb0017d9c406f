#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "whimbrel/core/files.h"
#include "whimbrel/flight/flight.h"

namespace whimbrel {

constexpr int kLogFormat = 1;
constexpr const char* kLogFile = "log.jsonl";
constexpr const char* kFramesFile = "frames.mjpeg";
constexpr const char* kTrackFile = "track.csv";

// A mission's track has one more column, for the leg.
std::string track_header(bool mission);
std::string track_row(const Estimate& state, int leg);

// Records a flight as it happens (docs/flight-log.md), and prints each change of state. Its files are only
// ever appended to, on a thread of its own, and reach the disk twice a second, so a kill or a power cut loses
// just the end. They are made with the first entry, so a flight that is refused leaves nothing behind.
class FlightLog {
 public:
  struct Options {
    fs::path folder;
    nlohmann::ordered_json header;
    bool lockstep = false;  // The flight can wait for the disk. Otherwise entries are dropped if it stalls.
    bool estimated_track = true;
    std::vector<std::string> outdated;  // Files of an earlier flight, removed when this one begins.
  };

  // Throws InputError if the folder cannot be written to.
  explicit FlightLog(Options options);
  FlightLog(const FlightLog&) = delete;
  FlightLog& operator=(const FlightLog&) = delete;
  ~FlightLog();  // Writes all that is waiting.

  void add(const Tick& tick);
  void add(const Observation& observation, const Decision& decision);
  void note(nlohmann::ordered_json entry);

 private:
  class Files;
  using Entry = std::function<void(Files&)>;

  void enqueue(Entry entry);
  void write_until(const std::stop_token& stop);

  Options options_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> queue_;
  std::jthread writer_;
};

}  // namespace whimbrel
