#include "whimbrel/data/boxes/precision.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "whimbrel/data/boxes/overlap.h"

namespace whimbrel {
namespace {

constexpr size_t kOverlaps = 10;  // 0.5, 0.55 ... 0.95
constexpr int kRecallSteps = 100;
constexpr size_t kMostFound = 100;  // Of one class in one image.

enum class Verdict { kFalseAlarm, kHit, kIgnored };

struct Judged {
  float score = 0;
  std::array<Verdict, kOverlaps> verdicts{};
};

std::vector<Detection> of_class(std::vector<Detection> all, int label) {
  std::erase_if(all, [&](const Detection& one) { return one.label != label; });
  return all;
}

// The best detection chooses first, and takes the free object that it overlaps most.
void match(const JudgedImage& image, int label, std::vector<Judged>& judged) {
  std::vector<Detection> found = of_class(image.found, label);
  std::ranges::stable_sort(found, std::greater(), &Detection::score);
  found.resize(std::min(found.size(), kMostFound));
  const std::vector<Detection> truth = of_class(image.truth, label);
  std::vector<std::array<bool, kOverlaps>> taken(truth.size());
  std::vector<float> overlaps(truth.size());
  for (const Detection& detection : found) {
    for (size_t i = 0; i < truth.size(); ++i)
      overlaps[i] = intersection_over_union(detection.box, truth[i].box);
    float in_crowd = 0;
    for (const Detection& crowd : image.crowds) {
      if (crowd.label == label) in_crowd = std::max(in_crowd, share_inside(detection.box, crowd.box));
    }
    Judged& next = judged.emplace_back(Judged{detection.score});
    for (size_t level = 0; level < kOverlaps; ++level) {
      auto least = static_cast<float>(0.5 + 0.05 * static_cast<double>(level));
      if (in_crowd >= least) next.verdicts[level] = Verdict::kIgnored;
      size_t best = truth.size();
      for (size_t i = 0; i < truth.size(); ++i) {
        if (taken[i][level] || overlaps[i] < least) continue;
        least = overlaps[i];
        best = i;
      }
      if (best == truth.size()) continue;
      taken[best][level] = true;
      next.verdicts[level] = Verdict::kHit;
    }
  }
}

// At each step of recall, the best precision that is had at that recall or more.
std::vector<double> precisions_of(const std::vector<Judged>& judged, size_t level, int objects) {
  std::vector<double> precisions(kRecallSteps + 1);
  double hits = 0;
  double tries = 0;
  int step = 0;
  for (const Judged& one : judged) {
    if (one.verdicts[level] == Verdict::kIgnored) continue;
    ++tries;
    if (one.verdicts[level] != Verdict::kHit) continue;
    ++hits;
    // Multiplied as pycocotools does, so that a recall that falls on a step rounds the same way.
    while (step < kRecallSteps && (step + 1) * (1.0 / kRecallSteps) <= hits / objects) ++step;
    precisions[step] = std::max(precisions[step], hits / tries);
  }
  for (int i = kRecallSteps - 1; i >= 0; --i) precisions[i] = std::max(precisions[i], precisions[i + 1]);
  return precisions;
}

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

DetectionQuality judge_detections(const std::vector<JudgedImage>& images, size_t class_count,
                                  double threshold) {
  DetectionQuality quality{.classes = std::vector<DetectionQuality::Class>(class_count),
                           .threshold = threshold};
  for (const JudgedImage& image : images) {
    for (const Detection& object : image.truth) ++quality.classes.at(object.label).objects;
  }
  const auto present =
      static_cast<double>(std::ranges::count_if(quality.classes, [](auto& one) { return one.objects > 0; }));
  int objects = 0;
  for (size_t label = 0; label < class_count; ++label) {
    std::vector<Judged> judged;
    for (const JudgedImage& image : images) match(image, static_cast<int>(label), judged);
    std::ranges::stable_sort(judged, std::greater(), &Judged::score);
    for (const Judged& one : judged) {
      if (one.score < threshold) break;
      quality.hits += one.verdicts[0] == Verdict::kHit ? 1 : 0;
      quality.false_alarms += one.verdicts[0] == Verdict::kFalseAlarm ? 1 : 0;
    }
    DetectionQuality::Class& one = quality.classes[label];
    if (one.objects == 0) continue;
    objects += one.objects;
    for (size_t level = 0; level < kOverlaps; ++level) {
      const std::vector<double> precisions = precisions_of(judged, level, one.objects);
      const double average = std::accumulate(precisions.begin(), precisions.end(), 0.0) / (kRecallSteps + 1);
      one.ap50_95 += average / kOverlaps;
      if (level > 0) continue;
      one.ap50 = average;
      one.precisions = precisions;
    }
    quality.map50 += one.ap50 / present;
    quality.map50_95 += one.ap50_95 / present;
  }
  quality.misses = objects - quality.hits;
  quality.precision = share(quality.hits, quality.hits + quality.false_alarms);
  quality.recall = share(quality.hits, objects);
  quality.f1 = share(2 * quality.precision * quality.recall, quality.precision + quality.recall);
  return quality;
}

}  // namespace whimbrel
