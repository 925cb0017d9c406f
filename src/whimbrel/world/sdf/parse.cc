#include "whimbrel/world/sdf/parse.h"

#include <cstdlib>
#include <mutex>
#include <sdf/Console.hh>
#include <set>
#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel {
namespace {

// On first use libsdformat opens a log in the home folder. This sends it to a temporary one.
std::ostringstream& capture_console(const fs::path& scratch) {
  static std::ostringstream messages;
  const char* home = std::getenv("HOME");
  const std::string real_home = home != nullptr ? home : "";
  setenv("HOME", scratch.c_str(), 1);
  sdf::Console::Instance()->GetMsgStream().SetStream(&messages);
  setenv("HOME", real_home.c_str(), 1);
  return messages;
}

// libsdformat lists the cause first, and then each level that failed because of it.
std::string describe(const sdf::Errors& errors, const Staging& staging) {
  std::string text;
  for (size_t i = 0; i < std::min<size_t>(errors.size(), 3); ++i) {
    const sdf::Error& error = errors[i];
    text += (i > 0 ? "\n  " : "") + staging.original_of(error.FilePath().value_or("")).string();
    if (error.LineNumber().value_or(0) > 0) text += fmt::format(":{}", *error.LineNumber());
    text += ": " + staging.restore_paths(error.Message());
  }
  return text;
}

}  // namespace

std::unique_ptr<sdf::Root> parse(const Staging& staging) {
  static std::mutex library_mutex;  // libsdformat keeps global state.
  const std::scoped_lock lock(library_mutex);
  static std::ostringstream& console = capture_console(staging.world_file().parent_path());
  console.str("");
  auto root = std::make_unique<sdf::Root>();
  const sdf::Errors errors = root->Load(staging.world_file().string());
  if (!errors.empty()) throw InputError("{}", describe(errors, staging));
  // Each line begins with a coloured tag that names libsdformat's own source file.
  const std::string_view tag_end = "\033[0m ";
  std::istringstream lines(console.str());
  std::set<std::string> seen;
  for (std::string line; std::getline(lines, line);) {
    const size_t at = line.rfind(tag_end);
    if (at == std::string::npos || !seen.insert(line).second) continue;
    log_warning(staging.restore_paths(line.substr(at + tag_end.size())));
  }
  return root;
}

}  // namespace whimbrel
