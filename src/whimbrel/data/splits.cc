#include "whimbrel/data/splits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "whimbrel/core/progress.h"
#include "whimbrel/core/random.h"
#include "whimbrel/data/origins.h"

namespace whimbrel {
namespace {

constexpr float kNearDuplicate = 0.9F;
constexpr float kCopy = 0.98F;
constexpr double kOvershoot = 1.25;

using Group = std::vector<int>;

// Disjoint sets of images.
class Ties {
 public:
  explicit Ties(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  void tie(int a, int b) { parents_[root(a)] = root(b); }

  // Ties those whose `name_of` is the same and not empty.
  void tie_namesakes(const std::function<std::string(int)>& name_of) {
    std::unordered_map<std::string, int> firsts;
    for (int i = 0; i < std::ssize(parents_); ++i) {
      if (const std::string name = name_of(i); !name.empty()) tie(i, firsts.emplace(name, i).first->second);
    }
  }

  // In the order in which their members first come in `order`, which may leave some out.
  std::vector<Group> groups(const std::vector<int>& order) {
    std::vector<Group> found;
    std::unordered_map<int, size_t> places;
    for (const int i : order) {
      const size_t place = places.emplace(root(i), found.size()).first->second;
      found.resize(places.size());
      found[place].push_back(i);
    }
    return found;
  }

 private:
  int root(int i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }

  std::vector<int> parents_;
};

// Holds out whole groups until each label has its share.
class Chooser {
 public:
  Chooser(std::vector<int> labels, const std::vector<int>& usable, double share)
      : labels_(std::move(labels)), held_(labels_.size()) {
    for (const int i : usable) ++quotas_[labels_[i]].count;
    for (auto& [label, quota] : quotas_)
      quota.goal = std::min(quota.count / 2, std::max(1, static_cast<int>(std::lround(share * quota.count))));
  }

  // Only for labels that have under half of their share so far, since each call breaks more ties than the
  // last.
  void take_from(std::vector<Group> groups) {
    for (auto& [label, quota] : quotas_) quota.wanted = 2 * quota.held < quota.goal ? quota.goal : 0;
    for (const Group& group : groups) offer(group, false);
    for (auto& [label, quota] : quotas_) quota.wanted = (quota.goal + 1) / 2;
    std::ranges::stable_sort(groups, {}, &Group::size);
    for (const Group& group : groups) offer(group, true);
  }

  const std::vector<bool>& held() const { return held_; }

 private:
  struct Quota {
    int count = 0;
    int goal = 0;
    int held = 0;
    int wanted = 0;
  };

  void offer(const Group& group, bool up_to_half) {
    std::map<int, int> added;
    for (const int i : group) {
      if (!held_[i]) ++added[labels_[i]];
    }
    bool is_wanted = false;
    for (const auto& [label, count] : added) {
      const Quota& quota = quotas_[label];
      const int after = quota.held + count;
      if (2 * after > quota.count || (!up_to_half && after > kOvershoot * quota.goal)) return;
      is_wanted |= quota.held < quota.wanted;
    }
    if (!is_wanted) return;
    for (const auto& [label, count] : added) quotas_[label].held += count;
    for (const int i : group) held_[i] = true;
  }

  std::vector<int> labels_;
  std::vector<bool> held_;
  std::map<int, Quota> quotas_;
};

void warn_of_cuts(const std::vector<Group>& groups, const std::vector<bool>& held) {
  int64_t cut_off = 0;
  for (const Group& group : groups) {
    const auto count = std::ranges::count_if(group, [&](int i) { return held[i]; });
    if (count < std::ssize(group)) cut_off += count;
  }
  if (cut_off == 0) return;
  log_warning(
      fmt::format("{} validation images are the end of a video or scene that is also trained on, since their "
                  "class has too "
                  "little else. They flatter the model; add images from another day or place",
                  cut_off));
}

}  // namespace

std::vector<bool> choose_validation(const std::vector<std::string>& files, const std::vector<int>& labels,
                                    double share, const std::vector<std::string>& recordings) {
  const std::vector<Sketch> sketches = sketch_files(files);
  const std::vector<Origin> origins = trace_origins(files, sketches);
  Ties pictures(files.size());
  pictures.tie_namesakes([&](int i) { return origins[i].picture; });
  Ties copies = pictures;
  Ties near_duplicates = pictures;
  find_alike(sketches, sketches, kNearDuplicate, [&](int a, int b, float likeness) {
    near_duplicates.tie(a, b);
    if (likeness >= kCopy) copies.tie(a, b);
  });
  Ties scenes = near_duplicates;
  scenes.tie_namesakes([&](int i) { return origins[i].video; });
  if (!recordings.empty()) scenes.tie_namesakes([&](int i) { return recordings[i]; });

  std::vector<int> order;
  for (int i = static_cast<int>(files.size()) - 1; i >= 0; --i) {
    if (sketches[i].readable) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](int i) { return std::tie(origins[i].video, origins[i].frame); });
  std::vector<Group> whole_scenes = scenes.groups(order);
  Random(0, "validation").shuffle(whole_scenes);
  Chooser chooser(labels.empty() ? std::vector<int>(files.size()) : labels, order, share);
  chooser.take_from(whole_scenes);
  // Likeness chains from frame to frame, so a class can be one group. That is then cut, from its end, along
  // ever weaker ties.
  Ties singles(files.size());
  for (Ties* ties : {&near_duplicates, &copies, &pictures, &singles}) chooser.take_from(ties->groups(order));
  warn_of_cuts(whole_scenes, chooser.held());
  return chooser.held();
}

size_t report_leaks(const std::vector<std::string>& train, const std::vector<std::string>& held_out,
                    const std::string& split_name) {
  if (train.empty() || held_out.empty()) return 0;
  std::vector<std::string> files = train;
  files.insert(files.end(), held_out.begin(), held_out.end());
  const std::vector<Sketch> sketches = sketch_files(files);
  const std::vector<Origin> origins = trace_origins(files, sketches);
  std::map<size_t, size_t> twins;  // For each image that leaks, one in training.
  const auto match_namesakes = [&](std::string Origin::* name) {
    std::unordered_map<std::string, size_t> trained;
    for (size_t i = 0; i < train.size(); ++i) trained.emplace(origins[i].*name, i);
    trained.erase("");
    for (size_t i = train.size(); i < files.size(); ++i) {
      if (const auto twin = trained.find(origins[i].*name); twin != trained.end())
        twins.emplace(i, twin->second);
    }
  };
  match_namesakes(&Origin::picture);
  find_alike(std::span(sketches).subspan(train.size()), std::span(sketches).first(train.size()),
             kNearDuplicate,
             [&](int held, int trained, float) { twins.emplace(train.size() + held, trained); });
  const size_t copy_count = twins.size();
  match_namesakes(&Origin::video);
  if (twins.empty()) return 0;
  log_warning(fmt::format(
      "the split leaks: {} of {} {} images are related to training images ({} as copies or near-duplicates, "
      "{} "
      "more as frames of one video), such as {} and {}. Figures on them flatter the model; split by video or "
      "scene, or give the images unsplit",
      twins.size(), held_out.size(), split_name, copy_count, twins.size() - copy_count,
      files[twins.begin()->first], files[twins.begin()->second]));
  return twins.size();
}

}  // namespace whimbrel
