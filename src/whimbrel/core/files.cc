#include "whimbrel/core/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr size_t kMostBytes = 2'000'000'000;
constexpr size_t kFirstPipeRead = 65'536;
constexpr size_t kLongestStem = 200;  // Leaves room for the partial file's ending.

std::string system_reason() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : number(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  const int number;
};

// Waits for any other writer of the file. False if that one has renamed it meanwhile.
bool take_turn(const Descriptor& file, const fs::path& partial) {
  TEMP_FAILURE_RETRY(flock(file.number, LOCK_EX));
  struct stat opened{};
  struct stat named{};
  return fstat(file.number, &opened) != 0 ||
         (stat(partial.c_str(), &named) == 0 && opened.st_ino == named.st_ino);
}

bool fill(const Descriptor& file, std::string_view bytes, bool durable) {
  // What a killed writer left. An empty file is not truncated, since ext4 would then flush it on closing.
  if (lseek(file.number, 0, SEEK_END) != 0 && ftruncate(file.number, 0) != 0) return false;
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.number, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  // A network file system reports a full disk only on closing. Closing a copy keeps the lock.
  return (durable ? fsync(file.number) : close(dup(file.number))) == 0;
}

// This code is in the program, the library or the Python module, and each lies somewhere below the prefix.
fs::path find_program_folder() {
  static const char kHere = 0;
  Dl_info symbol;
  link_map* object = nullptr;
  dladdr1(&kHere, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  fs::path own = fs::canonical(*object->l_name != 0 ? object->l_name : "/proc/self/exe").parent_path();
  for (fs::path prefix = own; prefix.has_relative_path(); prefix = prefix.parent_path()) {
    if (fs::is_directory(prefix / "share" / "whimbrel")) return prefix / "bin";
  }
  return own;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (file.number < 0 || fstat(file.number, &status) != 0)
    throw InputError("cannot read {}: {}", path.string(), system_reason());
  if (S_ISDIR(status.st_mode)) throw InputError("{} is a folder; name a file", path.string());
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
    throw InputError("{} is a device; name a file", path.string());
  std::string bytes;
  size_t filled = 0;
  for (size_t room = S_ISREG(status.st_mode) ? status.st_size + 1 : kFirstPipeRead; room <= kMostBytes;
       room *= 2) {
    bytes.resize(room);
    while (filled < room) {
      const ssize_t count = TEMP_FAILURE_RETRY(read(file.number, &bytes[filled], room - filled));
      if (count < 0) throw InputError("cannot read {}: {}", path.string(), system_reason());
      if (count == 0) {
        bytes.resize(filled);
        return bytes;
      }
      filled += count;
    }
  }
  throw InputError("{} is larger than the 2 GB that one file may be; split it", path.string());
}

void write_file(const fs::path& path, std::string_view bytes, bool durable) {
  std::error_code ignored;  // Opening the file gives the reason.
  fs::create_directories(path.parent_path(), ignored);
  // Always the same name, so that running a killed job again clears away what it left.
  const fs::path partial =
      path.parent_path() / ("." + path.filename().string().substr(0, kLongestStem) + ".partial");
  while (true) {
    const Descriptor file(partial, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    if (file.number < 0) throw JobError("cannot write {}: {}", path.string(), system_reason());
    if (!take_turn(file, partial)) continue;
    if (fill(file, bytes, durable) && std::rename(partial.c_str(), path.c_str()) == 0) return;
    const std::string reason = system_reason();
    fs::remove(partial, ignored);
    throw JobError("cannot write {}: {}", path.string(), reason);
  }
}

void refuse_overwrite(const fs::path& result, bool overwrite) {
  if (result.empty()) return;
  std::error_code unusable;
  if (fs::is_directory(result, unusable))
    throw InputError("{} is a folder; choose another --out", result.string());
  if (!overwrite && fs::exists(result, unusable))
    throw InputError("{} exists already; choose another --out, or pass --overwrite", result.string());
  // Found now, and not when the work is done and would be lost.
  fs::path folder = fs::absolute(result).parent_path();
  while (access((folder / ".").c_str(), W_OK) != 0) {
    if (errno != ENOENT || !folder.has_relative_path())
      throw InputError("cannot write to the folder {}: {}; choose another --out", folder.string(),
                       system_reason());
    folder = folder.parent_path();
  }
}

fs::path program_folder() {
  static const fs::path kFolder = find_program_folder();  // A rebuild may replace the program while it runs.
  return kFolder;
}

fs::path resource_folder(std::string_view name) {
  return program_folder().parent_path() / "share" / "whimbrel" / name;
}

fs::path find_resource(std::string_view folder, const std::string& name_or_path, std::string_view extension) {
  std::error_code unusable;
  if (fs::is_regular_file(name_or_path, unusable)) return name_or_path;
  const fs::path shipped = resource_folder(folder);
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(shipped, unusable)) {
    if (entry.path().extension() != extension) continue;
    if (entry.path().stem() == lower_case(name_or_path)) return entry.path();
    names.push_back(entry.path().stem().string());
  }
  if (names.empty()) throw InputError("there is no file '{}'", name_or_path);
  std::ranges::sort(names);
  throw InputError("'{}' is neither a file nor a name in {}/; {}", name_or_path, folder,
                   suggest(name_or_path, names));
}

}  // namespace whimbrel
