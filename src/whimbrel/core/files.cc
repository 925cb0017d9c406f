#include "whimbrel/core/files.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <system_error>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

std::string system_reason() { return std::generic_category().message(errno); }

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
  if (fs::is_directory(path)) throw InputError("{} is a folder; name a file", path.string());
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path.string(), system_reason());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& path, std::string_view bytes, bool durable) {
  std::error_code ignored;  // Opening the file gives the reason.
  fs::create_directories(path.parent_path(), ignored);
  const fs::path partial = path.parent_path() / ("." + path.filename().string() + ".partial");
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  if (file == nullptr) throw JobError("cannot write {}: {}", path.string(), system_reason());
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                       std::fflush(file) == 0 && (!durable || fsync(fileno(file)) == 0);
  if (std::fclose(file) != 0 || !written || std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::string reason = system_reason();
    fs::remove(partial, ignored);
    throw JobError("cannot write {}: {}", path.string(), reason);
  }
}

void refuse_overwrite(const fs::path& result, bool overwrite) {
  if (overwrite || !fs::exists(result)) return;
  throw InputError("{} exists already; choose another --out, or pass --overwrite", result.string());
}

fs::path program_folder() {
  static const fs::path kFolder = find_program_folder();  // A rebuild may replace the program while it runs.
  return kFolder;
}

fs::path resource_folder(std::string_view name) {
  return program_folder().parent_path() / "share" / "whimbrel" / name;
}

fs::path find_resource(std::string_view folder, const std::string& name_or_path, std::string_view extension) {
  if (fs::is_regular_file(name_or_path)) return name_or_path;
  const fs::path shipped = resource_folder(folder);
  std::vector<std::string> names;
  std::error_code none_shipped;
  for (const auto& entry : fs::directory_iterator(shipped, none_shipped)) {
    if (entry.path().extension() != extension) continue;
    if (entry.path().stem() == name_or_path) return entry.path();
    names.push_back(entry.path().stem().string());
  }
  if (names.empty()) throw InputError("there is no file '{}'", name_or_path);
  std::ranges::sort(names);
  throw InputError("'{}' is neither a file nor a name in {}/; {}", name_or_path, folder,
                   suggest(name_or_path, names));
}

}  // namespace whimbrel
