#include "whimbrel/learn/detection/loss.h"

#include <algorithm>
#include <array>

#include "whimbrel/data/boxes/overlap.h"

namespace whimbrel {
namespace {

constexpr size_t kSlotsPerObject = 10;
constexpr float kIgnoredShare = 0.7F;    // Of a predicted box, inside an ignored one.
constexpr float kIgnoredOverlap = 0.7F;  // With an object, for an anchor that is not that object's own.
constexpr float kTiny = 1e-3F;

using Edges = std::array<float, 4>;

// Cross-entropy. Replaces the logit by the gradient.
double logistic_loss(float& logit, float target, float weight) {
  const float odds = std::exp(-std::abs(logit));
  const float loss = std::max(logit, 0.F) - target * logit + (odds < kTiny ? odds : std::log1p(odds));
  logit = weight * ((logit > 0 ? 1 : odds) / (1 + odds) - target);
  return weight * loss;
}

bool is_ignored(const Box& box, const Annotations& labels) {
  return std::ranges::any_of(
      labels.ignored, [&](const Detection& region) { return share_inside(box, region.box) > kIgnoredShare; });
}

std::vector<Box> boxes_of(std::span<const Slot> slots) {
  std::vector<Box> boxes(slots.size());
  std::ranges::transform(slots, boxes.begin(), &Slot::box);
  return boxes;
}

// One less the generalised overlap, and its gradient as each edge moves outwards.
float overlap_loss(const Box& box, const Box& truth, Edges& gradient) {
  const Edges beyond = {truth.left - box.left, truth.top - box.top, box.right - truth.right,
                        box.bottom - truth.bottom};
  const Box shared = box.within(truth);
  const Box hull = hull_of(box, truth);
  const float width = std::max(box.width(), kTiny);
  const float height = std::max(box.height(), kTiny);
  const float both = shared.area();
  const float either = width * height + truth.area() - both;
  for (size_t edge = 0; edge < 4; ++edge) {
    const bool is_side = edge % 2 == 0;
    const float d_both = beyond[edge] < 0 && both > 0 ? (is_side ? shared.height() : shared.width()) : 0;
    const float d_hull = beyond[edge] < 0 ? 0 : (is_side ? hull.height() : hull.width());
    const float d_either = (is_side ? height : width) - d_both;
    gradient[edge] = (both * d_either - d_both * either) / (either * either) +
                     (either * d_hull - d_either * hull.area()) / (hull.area() * hull.area());
  }
  return 2 - both / either - either / hull.area();
}

struct Assignment {
  int object = -1;
  float overlap = 0;
  float fitness = 0;
};

// A slot that two objects want goes to the one that it overlaps more.
std::vector<Assignment> assign(std::span<const Slot> slots, const std::vector<Box>& boxes,
                               const std::vector<Detection>& objects) {
  std::vector<Assignment> assignments(slots.size());
  std::vector<std::pair<size_t, Assignment>> candidates;
  for (int object = 0; object < std::ssize(objects); ++object) {
    const Box& truth = objects[object].box;
    candidates.clear();
    for (size_t i = 0; i < slots.size(); ++i) {
      const Slot& slot = slots[i];
      // From -1 to 1 across the object, or across a cell if that is larger.
      const float x =
          (2 * slot.centre_px.x - truth.left - truth.right) / std::max(truth.width(), slot.cell_px.width);
      const float y =
          (2 * slot.centre_px.y - truth.top - truth.bottom) / std::max(truth.height(), slot.cell_px.height);
      if (std::abs(x) > 1 || std::abs(y) > 1) continue;
      const float overlap = intersection_over_union(boxes[i], truth);
      const float score = sigmoid(slot[Slot::kBoxChannels + objects[object].label]);
      const float fitness =
          std::sqrt(score + 1e-6F) * std::pow(overlap + 0.01F, 4.F) * std::exp(-0.5F * (x * x + y * y));
      candidates.emplace_back(i, Assignment{object, overlap, fitness});
    }
    const auto end =
        candidates.begin() + static_cast<ptrdiff_t>(std::min(candidates.size(), kSlotsPerObject));
    std::ranges::partial_sort(candidates, end, std::greater(),
                              [](const auto& one) { return one.second.fitness; });
    for (auto one = candidates.begin(); one != end; ++one) {
      Assignment& held = assignments[one->first];
      if (held.object < 0 || one->second.overlap > held.overlap) held = one->second;
    }
  }
  return assignments;
}

// The slot whose anchor is most like the box, among those whose cell holds its centre.
size_t own_slot(std::span<const Slot> slots, const Box& box) {
  return std::ranges::max_element(
             slots, {},
             [&](const Slot& slot) {
               const bool holds =
                   std::abs(box.left + box.right - 2 * slot.centre_px.x) <= slot.cell_px.width &&
                   std::abs(box.top + box.bottom - 2 * slot.centre_px.y) <= slot.cell_px.height;
               return holds ? shape_overlap(slot.anchor_px, {box.width(), box.height()}) : -1;
             }) -
         slots.begin();
}

double anchor_box_loss(const Slot& slot, const Box& truth, float weight) {
  double loss =
      logistic_loss(slot[0], ((truth.left + truth.right) / 2 - slot.centre_px.x) / slot.cell_px.width + 0.5F,
                    weight) +
      logistic_loss(slot[1], ((truth.top + truth.bottom) / 2 - slot.centre_px.y) / slot.cell_px.height + 0.5F,
                    weight);
  for (const int channel : {2, 3}) {
    const float error = slot[channel] - std::log(channel == 2 ? truth.width() / slot.anchor_px.width
                                                              : truth.height() / slot.anchor_px.height);
    loss += weight * error * error / 2;
    slot[channel] = weight * error;
  }
  return loss;
}

}  // namespace

double aligned_loss(std::span<const Slot> slots, const Annotations& labels, int class_count,
                    float box_weight) {
  const std::vector<Box> boxes = boxes_of(slots);
  const std::vector<Assignment> assignments = assign(slots, boxes, labels.objects);
  std::vector<Assignment> best(labels.objects.size());
  std::vector<float> total_fitness(labels.objects.size());
  for (const auto& [object, overlap, fitness] : assignments) {
    if (object < 0) continue;
    best[object] = {object, std::max(best[object].overlap, overlap), std::max(best[object].fitness, fitness)};
    total_fitness[object] += fitness;
  }
  // A crowded image teaches more than one with a single object, but not in proportion.
  const float weight = 0.1F / std::sqrt(static_cast<float>(labels.objects.size() + 4));
  double loss = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    const auto [object, overlap, fitness] = assignments[i];
    const float class_weight = object < 0 && is_ignored(boxes[i], labels) ? 0 : weight;
    for (int label = 0; label < class_count; ++label) {
      const bool is_own = object >= 0 && label == labels.objects[object].label;
      const float target = is_own ? best[object].overlap * std::sqrt(fitness / best[object].fitness) : 0;
      loss += logistic_loss(slot[Slot::kBoxChannels + label], target, class_weight);
    }
    Edges gradient{};
    const float share = object < 0 ? 0 : weight * box_weight * fitness / total_fitness[object];
    if (object >= 0) loss += share * overlap_loss(boxes[i], labels.objects[object].box, gradient);
    for (int edge = 0; edge < 4; ++edge) {
      const float cell_px = edge % 2 == 0 ? slot.cell_px.width : slot.cell_px.height;
      slot[edge] = object < 0 ? 0 : share * gradient[edge] * cell_px * (slot.reach(edge) + 1);
    }
  }
  return loss;
}

double anchor_loss(std::span<const Slot> slots, const Annotations& labels, int class_count) {
  const std::vector<Box> boxes = boxes_of(slots);
  std::vector<const Detection*> owners(slots.size());
  for (const Detection& object : labels.objects) owners[own_slot(slots, object.box)] = &object;
  const Slot& last = slots.back();
  const float image_area =
      (last.centre_px.x + last.cell_px.width / 2) * (last.centre_px.y + last.cell_px.height / 2);
  double loss = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    const Detection* owner = owners[i];
    const bool is_excused =
        owner == nullptr &&
        (is_ignored(boxes[i], labels) || std::ranges::any_of(labels.objects, [&](const Detection& object) {
           return intersection_over_union(boxes[i], object.box) > kIgnoredOverlap;
         }));
    const float is_taught = owner != nullptr ? 1 : 0;
    loss += logistic_loss(slot[Slot::kBoxChannels], is_taught, is_excused ? 0 : 1);
    for (int label = 0; label < class_count; ++label)
      loss += logistic_loss(slot[Slot::kBoxChannels + 1 + label],
                            owner != nullptr && label == owner->label ? 1 : 0, is_taught);
    if (owner != nullptr) {
      loss += anchor_box_loss(slot, owner->box, 2 - owner->box.area() / image_area);
    } else {
      for (int channel = 0; channel < Slot::kBoxChannels; ++channel) slot[channel] = 0;
    }
  }
  return loss;
}

}  // namespace whimbrel
