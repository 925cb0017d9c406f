#include "whimbrel/lab/journal.h"

#include <fmt/format.h>

#include <cstring>

#include "whimbrel/core/progress.h"
#include "whimbrel/core/variables.h"

namespace whimbrel {
namespace {

// An entry is this, and then its result. The fingerprint covers the program, and so the layout.
struct Heading {
  int stage = 0;
  int item = 0;
  uint64_t size = 0;
  uint64_t checksum = 0;
};

uint64_t checksum_of(std::string_view result) { return std::hash<std::string_view>()(result); }

}  // namespace

Journal::Journal(const Job& job, uint64_t fingerprint)
    : file_((job.out.empty() ? user_cache() / "whimbrel" : job.out) /
            fmt::format(".unfinished-{:016x}", fingerprint)) {
  std::error_code unreadable;
  if (job.overwrite || !fs::exists(file_, unreadable)) return;
  const std::string bytes = read_file(file_);
  while (bytes.size() - whole_bytes_ >= sizeof(Heading)) {
    Heading heading;
    std::memcpy(&heading, &bytes[whole_bytes_], sizeof(heading));
    const std::string result = bytes.substr(whole_bytes_ + sizeof(heading), heading.size);
    if (checksum_of(result) != heading.checksum) break;
    kept_[heading.stage][heading.item] = result;
    whole_bytes_ += sizeof(heading) + result.size();
  }
}

std::map<int, std::string> Journal::next_stage() { return std::move(kept_[++stage_]); }

void Journal::keep(int item, const std::string& result) {
  if (stream_.fail()) return;
  if (!stream_.is_open()) {
    std::error_code ignored;  // The write fails too.
    fs::create_directories(file_.parent_path(), ignored);
    fs::resize_file(file_, whole_bytes_, ignored);
    stream_.open(file_, std::ios::binary | std::ios::app);
  }
  const Heading heading{stage_, item, result.size(), checksum_of(result)};
  stream_.write(reinterpret_cast<const char*>(&heading), sizeof(heading)) << result << std::flush;
  if (stream_.fail())
    log_warning(
        fmt::format("cannot write {}, so an interruption would lose this job's work", file_.string()));
}

void Journal::discard() {
  stream_ = {};
  kept_.clear();
  whole_bytes_ = 0;
  std::error_code never_written;
  fs::remove(file_, never_written);
}

}  // namespace whimbrel
