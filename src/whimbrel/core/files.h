#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace whimbrel {

namespace fs = std::filesystem;

// Throws InputError, with the system's reason, if the file cannot be read.
std::string read_file(const fs::path& path);

// The file appears whole or not at all. Its folder is made if need be.
// `durable` also flushes it to the disk, so that it survives a power cut.
void write_file(const fs::path& path, std::string_view bytes, bool durable = true);

// Throws InputError if the result exists already and the user has not asked to replace it.
void refuse_overwrite(const fs::path& result, bool overwrite);

fs::path program_folder();

// A shipped folder: "recipes", "vehicles" or "models".
fs::path resource_folder(std::string_view name);

// `name_or_path` as a file if there is one, else FOLDER/NAME.EXTENSION among the shipped resources.
fs::path find_resource(std::string_view folder, const std::string& name_or_path, std::string_view extension);

}  // namespace whimbrel
