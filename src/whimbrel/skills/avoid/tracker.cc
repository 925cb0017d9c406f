#include "whimbrel/skills/avoid/tracker.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace whimbrel::avoid {
namespace {

constexpr size_t kMostViews = 14;
constexpr double kViewSpacing_m = 0.15;
constexpr float kLeastOverlap = 0.25F;
constexpr double kMostEvidence = 6;
constexpr double kRemembered_m = 15;
constexpr double kUnsureRemembered_m = 2.5;  // Of travel. What was never ranged is only a bearing.

Box frame_of(const Pinhole& lens) {
  return {0, 0, static_cast<float>(lens.width), static_cast<float>(lens.height)};
}

Box grown(const Box& box, float by) { return {box.left - by, box.top - by, box.right + by, box.bottom + by}; }

// Turning shows new edges of a wide object, as moving shows new parallax.
double spacing_m(const View& a, const View& b) {
  return (a.camera.X_RC.position - b.camera.X_RC.position).norm() +
         0.3 * a.camera.X_RC.rotation.angularDistance(b.camera.X_RC.rotation);
}

// A hovering vehicle learns nothing from another frame, and must not grow surer by it.
void add_view(std::vector<View>& views, const View& view) {
  if (views.size() > 1 && spacing_m(views.back(), views[views.size() - 2]) < kViewSpacing_m) views.pop_back();
  views.push_back(view);
  if (views.size() <= kMostViews) return;
  const auto worth = [&](size_t i) {
    return spacing_m(views[i - 1], views[i + 1]) / (0.5 + spacing_m(views[i], view));
  };
  size_t least = 1;
  for (size_t i = 2; i + 2 < views.size(); ++i) least = worth(i) < worth(least) ? i : least;
  if (spacing_m(views[1], view) > 5) least = 0;
  views.erase(views.begin() + static_cast<ptrdiff_t>(least));
}

// The share of `box` that lies in any of the others, from a grid of points.
double covered_share(const Box& box, const std::vector<Box>& others) {
  constexpr int kSide = 5;
  int covered = 0;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const float u = box.left + box.width() * (static_cast<float>(column) + 0.5F) / kSide;
      const float v = box.top + box.height() * (static_cast<float>(row) + 0.5F) / kSide;
      covered += std::ranges::any_of(others, [&](const Box& other) {
        return u >= other.left && u <= other.right && v >= other.top && v <= other.bottom;
      });
    }
  }
  return static_cast<double>(covered) / (kSide * kSide);
}

std::array<bool, 4> cut_sides(const Box& box, const Pinhole& lens, const std::vector<Box>& nearer) {
  const float near_px = 0.008F * static_cast<float>(lens.width);
  // A detector may end a box a little short of the frame's edge, the more so the larger it is.
  const Box inner = grown(frame_of(lens), -near_px - 0.04F * std::sqrt(box.area()));
  const Box outer = grown(box, near_px);
  const auto hidden = [&](const Box& strip) { return covered_share(strip, nearer) > 0.7; };
  return {box.left < inner.left || hidden({outer.left, box.top, box.left, box.bottom}),
          box.right > inner.right || hidden({box.right, box.top, outer.right, box.bottom}),
          box.top < inner.top || hidden({box.left, outer.top, box.right, box.top}),
          box.bottom > inner.bottom || hidden({box.left, box.bottom, box.right, outer.bottom})};
}

// The median over the box's middle, if most of that has a depth.
std::optional<double> depth_in(const Box& box, const Pinhole& lens, const cv::Mat& depth_m) {
  if (depth_m.empty()) return std::nullopt;
  const Box cells = box.scaled(static_cast<float>(depth_m.cols) / static_cast<float>(lens.width),
                               static_cast<float>(depth_m.rows) / static_cast<float>(lens.height));
  constexpr std::array kShares = {0.3F, 0.4F, 0.5F, 0.6F, 0.7F};
  std::vector<float> depths_m;
  for (const float down : kShares) {
    for (const float across : kShares) {
      const float value_m = depth_m.at<float>(
          std::clamp(static_cast<int>(cells.top + down * cells.height()), 0, depth_m.rows - 1),
          std::clamp(static_cast<int>(cells.left + across * cells.width()), 0, depth_m.cols - 1));
      if (std::isfinite(value_m) && value_m > 0) depths_m.push_back(value_m);
    }
  }
  if (2 * depths_m.size() < kShares.size() * kShares.size()) return std::nullopt;
  std::ranges::sort(depths_m);
  return depths_m[depths_m.size() / 2];
}

double range_m(const Track& track, const Camera& camera) {
  return (track.placement.likeliest.centre_R - camera.X_RC.position.head<2>()).norm();
}

bool is_in_front(const Track& near, const Track& far, const Camera& camera) {
  if (near.views.empty() || !near.placement.sure()) return false;
  return far.views.empty() || range_m(far, camera) > 1.15 * range_m(near, camera) + 0.4;
}

// A well-known object does not double in size: the box is another's, or is only a scrap of this one.
bool is_leap(const Track& track, const Placement& next) {
  return track.views.size() >= 6 && track.placement.sure() &&
         next.likeliest.radius_m > 1.6 * track.placement.likeliest.radius_m + 0.1;
}

// The vehicle flies, so it is not inside anything. What is still being detected is real, if misplaced.
bool is_refuted(const Track& track, const Camera& camera) {
  if (camera.time_s - track.views.back().camera.time_s < 0.5) return false;
  const Solid& solid = track.placement.likeliest;
  const Vec2 offset_R = camera.X_RC.position.head<2>() - solid.centre_R;
  return offset_R.norm() < 0.8 * solid.reach_m(offset_R.normalized()) &&
         camera.X_RC.position.z() < solid.top_m - 0.15;
}

}  // namespace

double Track::belief() const { return std::clamp((evidence - 1) / 1.2, 0.0, 1.0); }

std::vector<size_t> Tracker::match(const Camera& camera, const std::vector<Detection>& detections) {
  const float slack_px = 0.012F * static_cast<float>(camera.lens.width);
  std::vector<std::tuple<double, size_t, size_t>> pairs;
  for (size_t t = 0; t < tracks_.size(); ++t) {
    const Box expected = tracks_[t].placement.likeliest.seen_by(camera).within(frame_of(camera.lens));
    if (expected.area() == 0) continue;
    for (size_t d = 0; d < detections.size(); ++d) {
      const float overlap =
          intersection_over_union(grown(expected, slack_px), grown(detections[d].box, slack_px));
      // A track with a history is preferred to its own recent double.
      if (overlap > kLeastOverlap) pairs.emplace_back(overlap + 0.02 * tracks_[t].evidence, t, d);
    }
  }
  std::ranges::sort(pairs, std::greater());
  constexpr size_t kNone = -1;
  std::vector<size_t> track_of(detections.size(), kNone);
  for (const auto& [overlap, t, d] : pairs) {
    if (track_of[d] == kNone && std::ranges::count(track_of, t) == 0) track_of[d] = t;
  }
  for (size_t& t : track_of) {
    if (t != kNone) continue;
    t = tracks_.size();
    tracks_.emplace_back();
  }
  return track_of;
}

std::vector<Placement> Tracker::update(const Camera& camera, const std::vector<Detection>& detections,
                                       const cv::Mat& depth_m, double floor_m) {
  const std::vector<size_t> track_of = match(camera, detections);
  std::vector<Placement> placements;
  for (size_t d = 0; d < detections.size(); ++d) {
    Track& track = tracks_[track_of[d]];
    std::vector<Box> nearer;
    for (size_t other = 0; other < detections.size(); ++other) {
      if (is_in_front(tracks_[track_of[other]], track, camera)) nearer.push_back(detections[other].box);
    }
    const Box& box = detections[d].box;
    const auto earlier = track.views.empty() ? std::nullopt : std::optional(track.placement.likeliest);
    std::vector<View> views = track.views;
    add_view(views, {camera, box, cut_sides(box, camera.lens, nearer), depth_in(box, camera.lens, depth_m)});
    if (Placement next = place(views, floor_m, earlier); !is_leap(track, next)) {
      track.views = std::move(views);
      track.placement = std::move(next);
    }
    track.evidence = std::min(track.evidence + 0.2 + 0.8 * detections[d].score, kMostEvidence);
    placements.push_back(track.placement);
  }
  doubt_missed(camera, detections);
  std::erase_if(tracks_, [&](const Track& track) {
    const double moved_m = (camera.X_RC.position - track.views.back().camera.X_RC.position).norm();
    return track.evidence <= 0 || is_refuted(track, camera) ||
           moved_m > (track.placement.sure() ? kRemembered_m : kUnsureRemembered_m);
  });
  return placements;
}

void Tracker::doubt_missed(const Camera& camera, const std::vector<Detection>& detections) {
  std::vector<Box> boxes;
  boxes.reserve(detections.size());
  for (const Detection& detection : detections) boxes.push_back(detection.box);
  for (Track& track : tracks_) {
    if (track.views.back().camera.time_s == camera.time_s) continue;
    const Box expected = track.placement.likeliest.seen_by(camera);
    const Box shown = expected.within(frame_of(camera.lens));
    // Close up, a real object fills the frame and goes undetected.
    const bool large = shown.area() > 0.25F * frame_of(camera.lens).area() &&
                       range_m(track, camera) > track.placement.likeliest.radius_m + 1.5;
    const bool in_view = large || shown.area() > 0.8F * expected.area();
    if (!in_view && track.belief() > 0) continue;
    // A miss counts for far less than a hit: forgetting an object costs more than going round a ghost.
    const bool excused = track.belief() > 0 && track.placement.sure() &&
                         (range_m(track, camera) < 2.5 || covered_share(shown, boxes) > 0.5);
    track.evidence -= excused ? 0.1 : 0.2;
  }
}

}  // namespace whimbrel::avoid
