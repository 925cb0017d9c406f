#include "whimbrel/infer/detect.h"

#include <algorithm>

namespace whimbrel {
namespace {

constexpr size_t kMostCandidates = 1500;
constexpr size_t kMostObjects = 300;
constexpr float kSameObjectOverlap = 0.5F;
constexpr float kVoterOverlap = 0.65F;
constexpr float kLeastVoterShare = 0.5F;  // Of the best one's score.

std::vector<Detection> candidates_in(std::span<const Slot> slots, const ModelInfo& info, float min_score) {
  const float least_logit = std::log(min_score / (1 - min_score));
  const Box whole{0, 0, static_cast<float>(info.input_size.width),
                  static_cast<float>(info.input_size.height)};
  std::vector<Detection> candidates;
  for (const Slot& slot : slots) {
    if (slot.has_anchor() && slot[Slot::kBoxChannels] < least_logit) continue;
    const int first_class = Slot::kBoxChannels + (slot.has_anchor() ? 1 : 0);
    for (int label = 0; label < std::ssize(info.classes); ++label) {
      const float logit = slot[first_class + label];
      if (!(logit >= least_logit)) continue;
      const float score = sigmoid(logit) * (slot.has_anchor() ? sigmoid(slot[Slot::kBoxChannels]) : 1);
      const Box box = slot.box().within(whole);
      if (score >= min_score && box.area() > 0) candidates.push_back({box, label, score});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Detection::score);
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  return candidates;
}

// Takes the first out of `rest`, with all that show the same object. Those that agree well vote on its edges.
Detection take_best(std::vector<Detection>& rest) {
  const Detection best = rest.front();
  Box sum;
  float votes = 0;
  std::erase_if(rest, [&](const Detection& other) {
    const float overlap = other.label == best.label ? intersection_over_union(best.box, other.box) : 0;
    if (overlap > kVoterOverlap && other.score >= kLeastVoterShare * best.score) {
      const float vote = std::max(other.score, 1e-9F);
      sum = {sum.left + vote * other.box.left, sum.top + vote * other.box.top,
             sum.right + vote * other.box.right, sum.bottom + vote * other.box.bottom};
      votes += vote;
    }
    return overlap > kSameObjectOverlap;
  });
  return {sum.scaled(1 / votes, 1 / votes), best.label, best.score};
}

}  // namespace

Box Slot::box() const {
  if (!has_anchor()) {
    return {centre_px.x - cell_px.width * reach(0), centre_px.y - cell_px.height * reach(1),
            centre_px.x + cell_px.width * reach(2), centre_px.y + cell_px.height * reach(3)};
  }
  const float x = centre_px.x + cell_px.width * (sigmoid((*this)[0]) - 0.5F);
  const float y = centre_px.y + cell_px.height * (sigmoid((*this)[1]) - 0.5F);
  const float half_width = anchor_px.width * growth(2) / 2;
  const float half_height = anchor_px.height * growth(3) / 2;
  return {x - half_width, y - half_height, x + half_width, y + half_height};
}

int detector_channels(size_t class_count, size_t anchor_count, size_t map_count) {
  const size_t each = Slot::kBoxChannels + class_count;
  return static_cast<int>(anchor_count == 0 ? each : anchor_count / map_count * (each + 1));
}

std::vector<Slot> slots_of(std::vector<OutputMap> maps, const ModelInfo& info) {
  std::ranges::stable_sort(maps, std::greater(), [](const OutputMap& map) { return map.grid.area(); });
  const size_t per_map = std::max<size_t>(1, info.anchors_px.size() / maps.size());
  const size_t channels =
      detector_channels(info.classes.size(), info.anchors_px.size(), maps.size()) / per_map;
  std::vector<Slot> slots;
  for (size_t i = 0; i < maps.size() * per_map; ++i) {
    const auto [values, grid] = maps[i / per_map];
    const cv::Size2f cell(static_cast<float>(info.input_size.width) / static_cast<float>(grid.width),
                          static_cast<float>(info.input_size.height) / static_cast<float>(grid.height));
    const cv::Size2f anchor = info.anchors_px.empty() ? cv::Size2f() : info.anchors_px[i];
    float* first = values + (i % per_map) * channels * grid.area();
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        const cv::Point2f centre(cell.width * (static_cast<float>(x) + 0.5F),
                                 cell.height * (static_cast<float>(y) + 0.5F));
        slots.push_back({first++, grid.area(), centre, cell, anchor});
      }
    }
  }
  return slots;
}

std::vector<Detection> find_objects(std::span<const Slot> slots, const ModelInfo& info, cv::Size image,
                                    float min_score) {
  // Voters may score less than `min_score`, so that the threshold moves no box.
  std::vector<Detection> rest = candidates_in(slots, info, kLeastVoterShare * min_score);
  const cv::Size2f size = image;
  const cv::Size2f input = info.input_size;
  std::vector<Detection> objects;
  while (!rest.empty() && rest.front().score >= min_score && objects.size() < kMostObjects) {
    Detection& object = objects.emplace_back(take_best(rest));
    object.box = object.box.scaled(size.width / input.width, size.height / input.height)
                     .within({0, 0, size.width, size.height});
  }
  return objects;
}

}  // namespace whimbrel
