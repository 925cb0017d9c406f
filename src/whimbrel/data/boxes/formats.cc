#include "whimbrel/data/boxes/formats.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr double kLargestNumber = 1e9;
constexpr size_t kMostBoxes = 20'000;  // In one image.

// How many of their last parts two paths share, extensions aside.
int shared_ending(fs::path a, fs::path b) {
  int count = a.filename() == b.filename() ? 1 : 0;
  for (a = a.parent_path(), b = b.parent_path(); a.has_filename() && a.filename() == b.filename(); ++count) {
    a = a.parent_path();
    b = b.parent_path();
  }
  return count;
}

}  // namespace

FileTree::FileTree(const fs::path& folder) : root_(folder) {
  for (fs::path& file : list_files(folder)) {
    if (has_image_extension(file)) images_by_stem_.emplace(lower_case(file.stem()), file);
    (has_image_extension(file) ? images_ : others_).push_back(std::move(file));
  }
}

std::vector<fs::path> FileTree::with_extension(const std::string& extension) const {
  std::vector<fs::path> found;
  std::ranges::copy_if(others_, std::back_inserter(found),
                       [&](const fs::path& file) { return lower_case(file.extension()) == extension; });
  return found;
}

Split FileTree::split_of(const fs::path& file) const {
  for (const fs::path& part : file.parent_path().lexically_relative(root_)) {
    if (const auto split = split_named(part)) return *split;
  }
  return Split::kTrain;
}

std::optional<fs::path> FileTree::find_image(std::string name, const fs::path& named_in, Split split) const {
  std::ranges::replace(name, '\\', '/');
  for (const fs::path& folder : {named_in.parent_path(), root_}) {
    std::error_code unusable;
    if (has_image_extension(name) && fs::is_regular_file(folder / name, unusable))
      return (folder / name).lexically_normal();
  }
  const fs::path path = name;
  std::multimap<std::pair<int, bool>, fs::path, std::greater<>> fits;
  auto [image, end] =
      images_by_stem_.equal_range(lower_case(has_image_extension(path) ? path.stem() : path.filename()));
  for (; image != end; ++image)
    fits.emplace(std::pair(shared_ending(image->second, path), split_of(image->second) == split),
                 image->second);
  if (fits.empty()) return std::nullopt;
  if (fits.count(fits.begin()->first) > 1) {
    throw InputError("{}: '{}' may be {} or {}; give its whole path", named_in.string(), name,
                     fits.begin()->second.string(), std::next(fits.begin())->second.string());
  }
  return fits.begin()->second;
}

std::optional<Split> split_named(const std::string& name) {
  static const std::map<std::string, Split> kWords = {
      {"train", Split::kTrain}, {"training", Split::kTrain}, {"val", Split::kVal},
      {"valid", Split::kVal},   {"validation", Split::kVal}, {"test", Split::kTest},
      {"testing", Split::kTest}};
  std::string letters = lower_case(name);
  std::ranges::replace_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  std::istringstream words(letters);
  for (std::string word; words >> word;) {
    if (kWords.contains(word)) return kWords.at(word);
  }
  return std::nullopt;
}

std::vector<std::string> read_lines(const fs::path& file) {
  const std::string text = read_text(file);
  std::vector<std::string> lines;
  std::ranges::transform(lines_of(text), std::back_inserter(lines), trimmed);
  return lines;
}

std::optional<float> parse_number(std::string_view text) {
  const std::optional<double> number = parse_double(text);
  return number && std::abs(*number) < kLargestNumber ? std::optional(static_cast<float>(*number))
                                                      : std::nullopt;
}

void add_object(std::vector<Detection>& objects, const Box& box, int label, const std::string& place) {
  if (!std::isfinite(box.width() + box.height()))
    throw InputError("{}: this box or its image's size is not finite; correct it", place);
  if (objects.size() == kMostBoxes)
    throw InputError("{}: an image may have at most {} boxes; cut it into tiles", place, kMostBoxes);
  const Box clipped = box.within({0, 0, 1, 1});
  if (clipped.area() == 0)
    return log_warning(place + ": this box has no area inside the image, and is left out");
  const bool repeats = std::ranges::any_of(objects, [&](const Detection& other) {
    return other.label == label && intersection_over_union(other.box, clipped) > 0.9999F;
  });
  if (!repeats) objects.push_back({clipped, label});
}

}  // namespace whimbrel
