#include "whimbrel/cli/fly/live_view.h"

#include <chrono>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"

namespace whimbrel {

void LiveView::declare_viewer(Arguments& arguments) {
  arguments.text("--viewer", viewer_,
                 "Where Rerun shows it: local (the default), a ground station's HOST[:PORT], or none");
}

void LiveView::start(const fs::path& folder, bool live) {
  std::string viewer = viewer_.empty() ? "local" : lower_case(viewer_);
  if (viewer.starts_with('-') ||
      viewer.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != std::string::npos)
    throw InputError("--viewer {}: write local, none, HOST or HOST:PORT", viewer_);
  if (viewer != "local" && viewer != "none" &&
      (viewer.find(':') == std::string::npos || viewer.ends_with(']')))
    viewer += ":9876";
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  recording_ = folder / kRecordingFile;
  std::error_code ignored;  // The flight log reports a folder that cannot be made.
  fs::create_directories(folder, ignored);
  Child& follower =
      follower_.emplace(python_tool("view", {fs::absolute(folder), fs::absolute(recording_), viewer,
                                             fmt::format("{:.3f}", live ? now.count() : 0)}));
  if (const std::string answer = follower.read_line(); answer != "ready")
    throw InputError("{}", answer.empty() ? "the view could not start" : answer);
}

void LiveView::finish(Result& result) {
  if (!follower_) return;
  if (follower_->wait().status != 0) return log_warning("the view failed, so there is no recording");
  result.json["recording"] = recording_.string();
  result.text += (result.text.empty() ? "recording: " : "\nrecording: ") + recording_.string();
}

}  // namespace whimbrel
