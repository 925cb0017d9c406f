#include "whimbrel/flight/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <system_error>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/flight/log_entries.h"
#include "whimbrel/flight/sensor_watch.h"

namespace whimbrel {
namespace {

constexpr size_t kLongestQueue = 400;
constexpr std::chrono::milliseconds kSyncPeriod(500);

[[noreturn]] void fail_to_write(const fs::path& path) {
  throw JobError("cannot write {}: {}", path.string(), std::generic_category().message(errno));
}

class AppendedFile {
 public:
  explicit AppendedFile(fs::path path)
      : path_(std::move(path)),
        descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail_to_write(path_);
  }
  AppendedFile(const AppendedFile&) = delete;
  AppendedFile& operator=(const AppendedFile&) = delete;
  ~AppendedFile() { close(descriptor_); }

  // Returns where the bytes begin.
  size_t append(std::string_view bytes) {
    const size_t start = size_;
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
      if (written < 0) fail_to_write(path_);
      bytes.remove_prefix(written);
      size_ += written;
    }
    return start;
  }

  // fsync, unlike fdatasync, also commits a new file's name on the journalling file systems of Linux.
  void sync() const { fsync(descriptor_); }

 private:
  fs::path path_;
  int descriptor_;
  size_t size_ = 0;
};

}  // namespace

std::string track_header(bool mission) {
  return fmt::format("t,x,y,z,qw,qx,qy,qz,vx,vy,vz{}\n", mission ? ",leg" : "");
}

std::string track_row(const Estimate& state, int leg) {
  const Vec3& p = state.X_WB.position;
  const Quat& q = state.X_WB.rotation;
  const Vec3& v = state.velocity_W;
  return fmt::format("{:.4f},{:.4f},{:.4f},{:.4f},{:.6f},{:.6f},{:.6f},{:.6f},{:.3f},{:.3f},{:.3f}{}\n",
                     state.time_s, p.x(), p.y(), p.z(), q.w(), q.x(), q.y(), q.z(), v.x(), v.y(), v.z(),
                     leg > 0 ? fmt::format(",{}", leg) : "");
}

class FlightLog::Files {
 public:
  explicit Files(const Options& options)
      : log_(options.folder / kLogFile),
        frames_(options.folder / kFramesFile),
        leg_names_(leg_names(options.header)) {
    for (const std::string& name : options.outdated) fs::remove(options.folder / name);
    if (options.estimated_track)
      track_.emplace(options.folder / kTrackFile).append(track_header(!leg_names_.empty()));
    nlohmann::ordered_json header = {{"kind", "flight"}, {"format", kLogFormat}};
    if (options.header.is_object()) header.update(options.header);
    write_line(header);
  }

  void write_line(const nlohmann::ordered_json& entry) {
    log_.append(entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

  void write_tick(const Tick& tick) {
    const Observation& seen = tick.observation;
    write_line(log_entry(tick));
    if (track_ && has_usable_pose(seen))
      track_->append(track_row({seen.time_s, seen.estimate->X_WB, seen.estimate->velocity_W}, tick.leg));
    const std::string state = in_leg(leg_names_, tick.leg, tick.state);
    if (std::exchange(state_, state) != state) log_info(fmt::format("{:7.1f} s  {}", seen.time_s, state));
  }

  void write_decision(const Observation& observation, const Decision& decision) {
    nlohmann::ordered_json entry = log_entry(observation, decision);
    if (observation.frame) {
      cv::Mat bgr;
      cv::cvtColor(observation.frame->rgb, bgr, cv::COLOR_RGB2BGR);
      std::vector<uint8_t> jpeg;
      cv::imencode(".jpg", bgr, jpeg);
      entry["frame"]["offset"] = frames_.append({reinterpret_cast<const char*>(jpeg.data()), jpeg.size()});
      entry["frame"]["bytes"] = jpeg.size();
    }
    write_line(entry);
  }

  void sync() const {
    frames_.sync();
    log_.sync();
    if (track_) track_->sync();
  }

 private:
  AppendedFile log_;
  AppendedFile frames_;
  std::vector<std::string> leg_names_;
  std::optional<AppendedFile> track_;
  std::string state_;
};

FlightLog::FlightLog(Options options) : options_(std::move(options)) {
  std::error_code failure;
  fs::create_directories(options_.folder, failure);
  if (failure || access(options_.folder.c_str(), W_OK) != 0) {
    throw InputError("cannot write to the folder {}; choose another --out", options_.folder.string());
  }
  writer_ = std::jthread([this](const std::stop_token& stop) { write_until(stop); });
}

FlightLog::~FlightLog() = default;

void FlightLog::add(const Tick& tick) {
  Observation seen = tick.observation;
  if (seen.frame) seen.frame->rgb = seen.frame->depth_m = cv::Mat();
  if (seen.scan) seen.scan->beams = {};
  enqueue([seen, sent = tick.sent, state = tick.state, leg = tick.leg](Files& files) {
    files.write_tick({seen, sent, state, leg});
  });
}

void FlightLog::add(const Observation& observation, const Decision& decision) {
  enqueue([observation, decision](Files& files) { files.write_decision(observation, decision); });
}

void FlightLog::note(nlohmann::ordered_json entry) {
  enqueue([entry = std::move(entry)](Files& files) { files.write_line(entry); });
}

void FlightLog::enqueue(Entry entry) {
  std::unique_lock lock(mutex_);
  if (options_.lockstep) changed_.wait(lock, [&] { return queue_.size() < kLongestQueue; });
  if (queue_.size() < kLongestQueue) queue_.push_back(std::move(entry));
  changed_.notify_all();
}

void FlightLog::write_until(const std::stop_token& stop) {
  std::optional<Files> files;
  bool failed = false;
  auto synced = std::chrono::steady_clock::now();
  while (true) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !queue_.empty(); })) break;
    const std::deque<Entry> batch = std::exchange(queue_, {});
    changed_.notify_all();
    lock.unlock();
    if (failed) continue;
    try {
      if (!files) files.emplace(options_);
      for (const Entry& entry : batch) entry(*files);
      if (const auto now = std::chrono::steady_clock::now(); now > synced + kSyncPeriod) {
        files->sync();
        synced = now;
      }
    } catch (const std::exception& error) {
      // A full disk is no reason to fall out of the sky.
      failed = true;
      log_warning(fmt::format("the flight goes on without its log: {}", error.what()));
    }
  }
  if (files) files->sync();
}

}  // namespace whimbrel
