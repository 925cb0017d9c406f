#include "whimbrel/world/sdf/resources.h"

#include <algorithm>
#include <cstdlib>
#include <pugixml.hpp>
#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  const std::vector<std::string> parts = split(value != nullptr ? value : "", ':');
  return {parts.begin(), parts.end()};
}

std::vector<fs::path> model_roots(const std::vector<fs::path>& folders) {
  std::vector<fs::path> roots;
  for (const char* variable : {"GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "GAZEBO_RESOURCE_PATH"}) {
    std::ranges::copy(folders_in(variable), std::back_inserter(roots));
  }
  for (const fs::path& folder : folders) {
    roots.insert(roots.end(),
                 {folder, folder / "models", folder.parent_path(), folder.parent_path() / "models"});
  }
  for (const fs::path& home : folders_in("HOME")) roots.push_back(home / ".gazebo/models");
  roots.push_back(resource_folder("gazebo") / "models");
  return roots;
}

// HOST/1.0/OWNER/models/NAME[/VERSION/files/PATH] is in Gazebo's cache, or is a local model of that name.
std::vector<fs::path> fuel_places(std::string address, const std::vector<fs::path>& folders) {
  for (size_t at = 0; (at = address.find("%20")) != std::string::npos;) address.replace(at, 3, " ");
  const std::vector<std::string> parts = split(address, '/');
  if (parts.size() < 5) return {};
  const auto inside = [&parts](fs::path model) {
    for (size_t i = 7; i < parts.size(); ++i) model /= parts[i];
    return model;
  };
  std::vector<fs::path> caches = folders_in("GZ_FUEL_CACHE_PATH");
  for (const fs::path& home : folders_in("HOME")) caches.push_back(home / ".gz/fuel");
  std::vector<fs::path> places;
  for (const fs::path& cache : caches) {
    const fs::path model = cache / lower_case(parts[0] + "/" + parts[2] + "/models/" + parts[4]);
    long newest = 1;
    std::error_code not_cached;
    for (const auto& version : fs::directory_iterator(model, not_cached)) {
      newest = std::max(newest, std::strtol(version.path().filename().c_str(), nullptr, 10));
    }
    places.push_back(
        inside(model / (parts.size() > 5 && parts[5] != "tip" ? parts[5] : std::to_string(newest))));
  }
  std::string classic_name = lower_case(parts[4]);
  std::ranges::replace(classic_name, ' ', '_');
  for (const fs::path& root : model_roots(folders)) {
    places.insert(places.end(), {inside(root / parts[4]), inside(root / classic_name)});
  }
  return places;
}

}  // namespace

std::vector<fs::path> places_for(const std::string& uri, const std::vector<fs::path>& folders) {
  const size_t colon = uri.find("://");
  const std::string scheme = colon == std::string::npos ? "file" : lower_case(uri.substr(0, colon));
  std::string rest = colon == std::string::npos ? uri : uri.substr(colon + 3);
  std::ranges::replace(rest, '\\', '/');
  if (rest.empty()) return {};
  std::vector<fs::path> all;
  if (scheme.starts_with("http")) {
    all = fuel_places(rest, folders);
  } else {
    if (scheme == "file" && !folders.empty()) all.push_back(folders.front() / rest);
    for (const fs::path& root : model_roots(folders)) all.push_back(root / rest);
  }
  std::vector<fs::path> places;
  for (const fs::path& place : all) {
    if (std::ranges::find(places, place) == places.end()) places.push_back(place);
  }
  return places;
}

std::optional<fs::path> first_existing(const std::vector<fs::path>& places) {
  std::error_code unreadable;
  for (const fs::path& place : places) {
    if (fs::exists(place, unreadable)) return place;
  }
  return std::nullopt;
}

std::string not_found(const std::string& what, const std::string& uri, const std::vector<fs::path>& places) {
  std::string message = fmt::format("cannot find the {} '{}'. Looked for:", what, uri);
  for (const fs::path& place : places) message += "\n  " + place.string();
  return message + "\nNothing is downloaded: add the folder that holds the model to GZ_SIM_RESOURCE_PATH";
}

fs::path sdf_file_of(const fs::path& file_or_folder) {
  if (file_or_folder.filename() == "model.config")
    return sdf_file_of(fs::absolute(file_or_folder).parent_path());
  if (!fs::is_directory(file_or_folder)) return file_or_folder;
  fs::path file = file_or_folder / (fs::exists(file_or_folder / "world.sdf") ? "world.sdf" : "model.sdf");
  pugi::xml_document config;
  config.load_file((file_or_folder / "model.config").c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
  long newest = -1;
  for (const pugi::xml_node entry : config.child("model").children("sdf")) {
    const std::vector<std::string> version = split(entry.attribute("version").value(), '.');
    const long minor = version.size() > 1 ? std::strtol(version[1].c_str(), nullptr, 10) : 0;
    if (minor <= newest) continue;
    newest = minor;
    file = file_or_folder / entry.child_value();
  }
  if (!fs::is_regular_file(file)) {
    throw InputError("{} is not a model's folder: there is no {}", file_or_folder.string(), file.string());
  }
  return file;
}

}  // namespace whimbrel
