#include "whimbrel/cli/fly/recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "whimbrel/cli/fly/live_view.h"
#include "whimbrel/core/error.h"
#include "whimbrel/flight/log_summary.h"
#include "whimbrel/report/html.h"

namespace whimbrel {
namespace {

constexpr const char* kReportFile = "report.html";
constexpr const char* kVideoFile = "video.mp4";
constexpr const char* kLiveVideoFile = "video.avi";  // Far lighter to encode beside a real flight.

std::atomic<bool> interrupted = false;

void write_track(const fs::path& file, const Flown& flown) {
  std::string csv = track_header(!flown.mission.legs.empty());
  for (const Estimate& point : flown.true_path) csv += track_row(point, flown.mission.leg_at(point.time_s));
  write_file(file, csv);
}

}  // namespace

void Recorder::check_folder(const fs::path& folder, bool overwrite) {
  for (const char* name : {kLogFile, kFramesFile, kTrackFile, kReportFile, kVideoFile, kLiveVideoFile,
                           kRecordingFile, kTruthFile}) {
    refuse_overwrite(folder / name, overwrite);
  }
}

Recorder::Recorder(FlightLog::Options options, bool with_video, bool keeps_truth)
    : folder_(options.folder), video_file_(folder_ / (options.lockstep ? kVideoFile : kLiveVideoFile)) {
  options.outdated = {kTrackFile, kReportFile, kVideoFile, kLiveVideoFile, kRecordingFile};
  if (!keeps_truth) options.outdated.emplace_back(kTruthFile);
  log_.emplace(options);
  if (with_video) video_.emplace(video_file_, options.lockstep);
}

void Recorder::listen_to(FlightOptions& options) {
  options.on_tick = [this](const Tick& tick) { log_->add(tick); };
  options.on_decision = [this](const Observation& observation, const Decision& decision) {
    log_->add(observation, decision);
    if (video_) video_->add(observation, decision);
  };
}

Result Recorder::finish(const std::string& skill, const Goal& goal, const Flown& flown) {
  log_->note({{"kind", "end"}, {"outcome", flown.outcome}, {"reason", flown.reason}});
  log_.reset();
  if (!flown.true_path.empty()) write_track(folder_ / kTrackFile, flown);

  const LoggedFlight logged = LoggedFlight::read(folder_);
  const Headlines headlines{{{flown.outcome, flown.reason.empty() ? "outcome" : flown.reason},
                             {fmt::format("{:.1f} s", flown.duration_s), "flown by the skill"},
                             {fmt::format("{}", logged.choices.size()), "decisions"}}};
  Findings findings{"Flight: " + skill, {{"Result", {headlines}}}};
  if (!flown.mission.legs.empty()) findings.sections.front().figures.emplace_back(flown.mission.table());
  if (flown.sections.empty()) findings.sections.push_back(estimated_path_section(logged, goal));
  for (const auto& part : {flown.sections, decision_sections(logged)}) {
    findings.sections.insert(findings.sections.end(), part.begin(), part.end());
  }
  write_report(findings, folder_ / kReportFile);

  Result result{.failed = flown.outcome != "reached" && flown.outcome != "shadowed"};
  result.json = {{"outcome", flown.outcome},
                 {"reason", flown.reason},
                 {"duration_s", flown.duration_s},
                 {"decisions", logged.choices.size()},
                 {"track", (folder_ / kTrackFile).string()},
                 {"report", (folder_ / kReportFile).string()},
                 {"log", (folder_ / kLogFile).string()}};
  if (!flown.mission.legs.empty()) result.json["legs"] = flown.mission.json();
  if (video_ && video_->finish()) result.json["video"] = video_file_.string();
  result.text = fmt::format("{} after {:.1f} s{}{}\nreport: {}", flown.outcome, flown.duration_s,
                            flown.reason.empty() ? "" : ": ", flown.reason, (folder_ / kReportFile).string());
  return result;
}

const std::atomic<bool>* catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    std::signal(number, [](int) { interrupted = true; });
  for (const int number : {SIGPIPE, SIGTSTP, SIGTTOU}) std::signal(number, SIG_IGN);
  return &interrupted;
}

// It is opened anew because the shell shares the old descriptor's flags. A plain file never stalls.
void never_wait_for_terminal() {
  constexpr const char* kStandardError = "/proc/self/fd/2";
  std::error_code unknown;
  if (fs::is_regular_file(kStandardError, unknown)) return;
  const int descriptor = open(kStandardError, O_WRONLY | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return;
  dup2(descriptor, STDERR_FILENO);
  close(descriptor);
}

}  // namespace whimbrel
