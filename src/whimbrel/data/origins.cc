#include "whimbrel/data/origins.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "whimbrel/core/image.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr size_t kMostDigits = 18;
constexpr size_t kFewestFrames = 4;
constexpr size_t kFarFrames = 20;

// Mean likenesses of a frame and the next. A slow video passes the first. A brisk one passes the second, and
// its frames are also more like the next than like those far off, which a list of similar subjects is not.
constexpr float kSlowVideo = 0.8F;
constexpr float kBriskVideo = 0.45F;
constexpr float kLeastFall = 0.12F;

// IMG_mp4-7_jpg.rf.HASH.jpg gives img_mp4-7.
std::string source_name(const fs::path& file, bool& is_copy) {
  std::string name = lower_case(file.stem());
  const size_t mark = name.find(".rf.");
  is_copy = mark != std::string::npos;
  if (!is_copy) return name;
  name.resize(mark);
  for (size_t end = name.rfind('_'); end != std::string::npos; end = name.rfind('_')) {
    if (!has_image_extension("a." + name.substr(end + 1))) break;
    name.resize(end);
  }
  return name;
}

// A bare frame_#, which every video's frames are called, names none.
bool names_a_video(const std::string& pattern) {
  static const std::array<std::string, 11> kWords = {"mp4",   "mov", "avi",  "mkv", "webm", "m4v",
                                                     "video", "vid", "clip", "seq", "frame"};
  return std::ranges::any_of(kWords, [&](const std::string& word) {
    const size_t at = pattern.find(word);
    if (at == std::string::npos || (at == 0 && pattern.find('#') <= word.size() + 1)) return false;
    const auto is_letter = [&](size_t i) {
      return i < pattern.size() && std::isalpha(static_cast<uint8_t>(pattern[i])) != 0;
    };
    return !is_letter(at - 1) && !is_letter(at + word.size());
  });
}

bool looks_like_video(const std::vector<int>& frames, std::span<const Sketch> sketches) {
  if (frames.size() < kFewestFrames) return false;
  const auto mean_likeness = [&](size_t gap) {
    float sum = 0;
    for (size_t i = gap; i < frames.size(); ++i)
      sum += sketches[frames[i]].likeness(sketches[frames[i - gap]]);
    return sum / static_cast<float>(frames.size() - gap);
  };
  const float next = mean_likeness(1);
  return next > kSlowVideo ||
         (next > kBriskVideo && next - mean_likeness(std::min(kFarFrames, frames.size() / 2)) > kLeastFall);
}

}  // namespace

std::vector<Origin> trace_origins(const std::vector<std::string>& files, std::span<const Sketch> sketches) {
  std::vector<Origin> origins(files.size());
  std::map<std::string, std::vector<int>> numbered;  // By the name with # for its last number.
  for (size_t i = 0; i < files.size(); ++i) {
    bool is_copy = false;
    std::string name = source_name(files[i], is_copy);
    if (is_copy) origins[i].picture = name;
    const size_t last = name.find_last_of(kDigits);
    if (last == std::string::npos) continue;
    const size_t first = name.find_last_not_of(kDigits, last) + 1;
    const size_t length = last + 1 - first;
    origins[i].frame = std::stoll(name.substr(first, std::min(length, kMostDigits)));
    numbered[name.replace(first, length, "#")].push_back(static_cast<int>(i));
  }
  const auto folder_of = [&](int i) { return files[i].substr(0, files[i].rfind('/') + 1); };
  for (auto& [pattern, members] : numbered) {
    std::ranges::stable_sort(members, {}, [&](int i) { return origins[i].frame; });
    // A video's frames may be dealt out among classes and splits. But where many numbers come twice, each
    // folder has counted for itself.
    size_t repeats = 0;
    for (size_t i = 1; i < members.size(); ++i) {
      if (origins[members[i]].frame == origins[members[i - 1]].frame && origins[members[i]].picture.empty())
        ++repeats;
    }
    const bool is_named = names_a_video(pattern);
    const bool by_folder = repeats > members.size() / 20;
    std::map<std::string, std::vector<int>> runs;
    for (const int i : members) {
      runs[by_folder || !is_named ? folder_of(i) + pattern : pattern].push_back(i);
    }
    if (!by_folder && !is_named && looks_like_video(members, sketches)) runs = {{pattern, members}};
    for (const auto& [name, frames] : runs) {
      if (!is_named && !looks_like_video(frames, sketches)) continue;
      for (const int i : frames) origins[i].video = name;
    }
  }
  return origins;
}

}  // namespace whimbrel
