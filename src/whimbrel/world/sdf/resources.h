#pragma once

// Finds the files that SDF names.

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

// Every place that a model://, package://, file://, Fuel or plain address could mean, best first.
// `folders` are those of the file that holds the address and of the world's file.
std::vector<fs::path> places_for(const std::string& uri, const std::vector<fs::path>& folders);

std::optional<fs::path> first_existing(const std::vector<fs::path>& places);

// "cannot find WHAT 'URI'", with the places and the cure.
std::string not_found(const std::string& what, const std::string& uri, const std::vector<fs::path>& places);

// A model's folder gives the newest SDF file that its model.config lists. A file gives itself.
fs::path sdf_file_of(const fs::path& file_or_folder);

}  // namespace whimbrel
