#include "whimbrel/data/class_folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

// A hiker wore three cameras. The one that was turned to the right saw the path on its left.
constexpr std::array<std::string_view, 3> kCameras = {"rc", "sc", "lc"};
constexpr std::array kPathSides = {"left", "centre", "right"};

struct Place {
  std::string class_folder;  // Empty for an image that lies loose.
  std::optional<size_t> camera;
  std::string sequence;  // The path down to the camera.
};

Place place_of(const fs::path& image, const fs::path& parent) {
  Place place;
  fs::path above = parent;
  for (const fs::path& folder : image.lexically_relative(parent).parent_path()) {
    if (place.class_folder.empty()) place.class_folder = folder;
    if (const auto* camera = std::ranges::find(kCameras, lower_case(folder)); camera != kCameras.end())
      return {place.class_folder, camera - kCameras.begin(), above};
    above /= folder;
  }
  return place;
}

bool is_trail_layout(const std::vector<Place>& places) {
  std::set<size_t> cameras;
  size_t count = 0;
  for (const Place& place : places) {
    if (!place.camera) continue;
    cameras.insert(*place.camera);
    ++count;
  }
  return cameras.size() > 1 && 2 * count > places.size();
}

}  // namespace

std::vector<std::string> files_of(const std::vector<Example>& examples) {
  std::vector<std::string> files(examples.size());
  std::ranges::transform(examples, files.begin(), &Example::file);
  return files;
}

int label_of(const std::string& name, std::vector<std::string>& classes) {
  const std::string text = as_utf8(name);
  const auto label = std::ranges::find(classes, lower_case(text), lower_case) - classes.begin();
  if (label == kMostClasses)
    throw InputError("with '{}' the data has more than {} classes; merge some", text, kMostClasses);
  if (label == std::ssize(classes)) classes.push_back(text);
  return static_cast<int>(label);
}

std::vector<std::string> subset_of(const std::vector<std::string>& classes,
                                   const std::vector<std::string>& wanted) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(classes, lower_case(name), lower_case) == 0)
      throw InputError("the data has no class '{}'; {}", name, suggest(name, classes));
  }
  std::vector<std::string> kept = classes;
  std::erase_if(kept, [&](const std::string& name) {
    return !wanted.empty() && std::ranges::count(wanted, lower_case(name), lower_case) == 0;
  });
  return kept;
}

std::vector<Example> read_class_folders(const fs::path& parent, std::vector<std::string>& classes) {
  const std::vector<fs::path> images = list_images(parent);
  std::vector<Place> places(images.size());
  std::ranges::transform(images, places.begin(),
                         [&](const fs::path& image) { return place_of(image, parent); });
  const bool by_camera = is_trail_layout(places);
  if (by_camera) {
    for (const char* side : kPathSides) label_of(side, classes);
  }
  std::vector<Example> examples;
  for (size_t i = 0; i < images.size(); ++i) {
    const Place& place = places[i];
    if (by_camera && place.camera) {
      examples.push_back({.file = images[i],
                          .label = label_of(kPathSides.at(*place.camera), classes),
                          .recording = place.sequence});
    } else if (!by_camera && !place.class_folder.empty()) {
      const bool as_before = i > 0 && places[i - 1].class_folder == place.class_folder;
      examples.push_back(
          {.file = images[i],
           .label = as_before ? examples.back().label : label_of(place.class_folder, classes)});
    }
  }
  if (examples.size() < images.size()) {
    log_warning(fmt::format("{}: {} images are in no {} folder and are left out", parent.string(),
                            images.size() - examples.size(), by_camera ? "lc, sc or rc" : "class"));
  }
  return examples;
}

}  // namespace whimbrel
