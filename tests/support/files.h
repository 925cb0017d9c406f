#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "whimbrel/core/error.h"
#include "whimbrel/core/files.h"

namespace whimbrel {

// An empty folder that lasts as long as this object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = (fs::temp_directory_path() / "whimbrel-XXXXXX").string();
    path_ = mkdtemp(pattern.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { fs::remove_all(path_); }

  const fs::path& path() const { return path_; }

  fs::path write(const std::string& name, const std::string& bytes) const {
    write_file(path_ / name, bytes, false);
    return path_ / name;
  }

 private:
  fs::path path_;
};

// The folder of real photos, logs and models. Skip the test if there is none.
inline std::optional<fs::path> test_data() {
  const char* folder = std::getenv("WHIMBREL_TEST_DATA");
  return folder != nullptr ? std::optional<fs::path>(folder) : std::nullopt;
}

// The message of the InputError that `action` throws.
template <class Action>
std::string input_error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no InputError was thrown";
}

}  // namespace whimbrel
