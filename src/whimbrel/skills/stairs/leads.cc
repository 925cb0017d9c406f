#include "whimbrel/skills/stairs/leads.h"

#include <algorithm>

namespace whimbrel::stairs {
namespace {

constexpr double kLeastRiseM = 0.42;
constexpr double kSureDescentM = 0.7;
constexpr double kWidestLandingM = 4.5;
constexpr double kSameLeadM = 1.2;
constexpr double kFarthestLeadM = 9;
constexpr size_t kRememberedLooks = 20;

bool is_near(const std::vector<Vec3>& places, const Vec3& point, double radius_m = kSameLeadM) {
  return std::ranges::any_of(places, [&](const Vec3& place) { return (place - point).norm() < radius_m; });
}

// Whether one box holds enough of seven points along the flight.
bool shows(const Look& look, const Flight& flight, double min_score = 0, int enough = 2) {
  const Pose X_CM = look.X_WC.inverse();
  const double slack_px = 0.03 * look.lens.width;
  return std::ranges::any_of(look.boxes, [&](const Detection& found) {
    int inside = 0;
    for (int i = 1; i <= 7; ++i) {
      const Vec3 p_C = X_CM * (flight.near + (flight.far - flight.near) * i / 8);
      if (p_C.x() < 0.1) continue;
      const Vec2 pixel = look.lens.project(p_C);
      const Box& box = found.box;
      if (pixel.x() > box.left - slack_px && pixel.x() < box.right + slack_px &&
          pixel.y() > box.top - slack_px && pixel.y() < box.bottom + slack_px)
        ++inside;
    }
    return inside >= enough && found.score >= min_score;
  });
}

}  // namespace

Leads::Leads(const Vec3& start_ground, Target target, const Options& options)
    : target_(std::move(target)),
      options_(options),
      start_z_m_(start_ground.z()),
      sense_(target_.position.z() < start_z_m_ ? -1 : 1) {}

bool Leads::confirmed(const Flight& flight) const {
  return !options_.confirm ||
         std::ranges::any_of(looks_, [&](const Look& look) { return shows(look, flight); });
}

const Vec3& Leads::mark(const Vec3& ground) const {
  return sense_ * (ground.z() - entry_.z()) < 0.15 && (ground - entry_).norm() > 0.5 ? entry_ : *head_;
}

void Leads::take(const Flight& flight) {
  if (!head_ || sense_ * (head_->z() - flight.near.z()) < 0.25) entry_ = flight.near;
  if (!head_ || sense_ * (flight.far.z() - head_->z()) > 0.05) {
    head_ = flight.far;
    slope_rad_ = flight.slope_rad();
  }
  slopes_.clear();
  sightings_.clear();
}

void Leads::see(const Flight& flight, const Vec3& ground) {
  const double rise_m = sense_ * flight.rise_m();
  const double level_z_m = head_ ? head_->z() : start_z_m_;
  if (rise_m <= 0 || sense_ * (flight.far.z() - level_z_m) < 0.05 || is_near(abandoned_, flight.far)) return;
  const bool follows =
      head_ && std::min((flight.near - *head_).norm(), (flight.far - *head_).norm()) < kWidestLandingM;
  if (follows && sense_ * (level_z_m - flight.near.z()) > 0.25)
    return take(flight);  // It is the same flight.
  const double to_go_m = sense_ * (target_.position.z() - flight.near.z());
  const bool overshoots = sense_ > 0 && rise_m > to_go_m + Target::kSameFloorM;
  if (rise_m < kLeastRiseM || to_go_m < Target::kSameFloorM || overshoots) return;
  if (follows || confirmed(flight)) return take(flight);
  if (std::abs(flight.near.z() - ground.z()) > Target::kSameFloorM) return;
  ever_had_one_ = true;
  const auto same = std::ranges::find_if(
      slopes_, [&](const Flight& known) { return (known.near - flight.near).norm() < kSameLeadM; });
  if (same == slopes_.end()) {
    slopes_.push_back(flight);
  } else if (rise_m > sense_ * same->rise_m()) {
    *same = flight;
  }
}

void Leads::see(const Look& look_M, double ground_z_m) {
  if (look_M.boxes.empty()) return;
  looks_.push_back(look_M);
  if (looks_.size() > kRememberedLooks) looks_.pop_front();
  const auto agreed =
      std::ranges::find_if(slopes_, [&](const Flight& flight) { return shows(look_M, flight); });
  if (agreed != slopes_.end()) return take(Flight(*agreed));
  for (const auto& [box, label, score] : look_M.boxes) {
    const auto ray = [&, u = (box.left + box.right) / 2](double v) -> Vec3 {
      const Vec3 ray_M = look_M.X_WC.rotation * look_M.lens.unproject(u, v);
      return ray_M / ray_M.head<2>().norm();
    };
    // Stairs that lead up reach about to the horizon, and those that lead down stay under it.
    const double top_slope = ray(box.top).z();
    if (score < options_.min_score || (sense_ > 0 ? top_slope < -0.25 : top_slope > 0)) continue;
    const Vec3 to_foot = ray(box.bottom);
    const Vec3& eye = look_M.X_WC.position;
    Vec3 foot =
        eye + to_foot * std::min(kFarthestLeadM, (eye.z() - ground_z_m) / std::max(-to_foot.z(), 1e-3));
    foot.z() = ground_z_m;
    if (is_near(flown_, foot, 2 * kSameLeadM)) continue;
    ever_had_one_ = true;
    const auto same = std::ranges::find_if(sightings_, [&](const Sighting& known) {
      return (known.foot - foot).norm() < std::max(kSameLeadM, 0.3 * (foot - eye).norm());
    });
    if (same == sightings_.end()) {
      sightings_.push_back({foot, score});
    } else {
      *same = {foot, same->score + score};
    }
  }
}

// Winding steps give no straight flight to fit, so the head also moves on with the vehicle itself.
void Leads::pass_over(const Vec3& ground, bool is_black) {
  if (!is_black) passed_.clear();
  if (passed_.empty() || (ground - passed_.back()).head<2>().norm() > 0.2) passed_.push_back(ground);
  if (flight_ahead(ground) && (flown_.empty() || (ground - flown_.back()).norm() > 0.4))
    flown_.push_back(ground);
  if (passed_.size() > 5) passed_.pop_front();
  if (head_ && sense_ * (ground.z() - head_->z()) > 0.1 && (ground - *head_).norm() < kWidestLandingM)
    head_ = ground;
}

bool Leads::leads_up(const Vec3& from, const Vec2& direction) const {
  if (sense_ < 0 || passed_.empty()) return false;
  const Vec3 way = passed_.back() - passed_.front();
  if ((from - passed_.back()).norm() < 0.6 && way.z() > 0.15)
    return direction.dot(way.head<2>().normalized()) > 0.7;
  const Flight presumed{from, from + Vec3(direction.x(), direction.y(), 0.6)};
  return std::ranges::any_of(looks_, [&](const Look& look) {
    const bool on_its_floor = look.X_WC.position.z() > from.z() + 0.3;
    return on_its_floor && shows(look, presumed, options_.min_score, 7);
  });
}

std::optional<Vec3> Leads::best(const Vec3& ground) const {
  std::optional<Vec3> lead;
  double best_score = 0;
  const auto weigh = [&](const Vec3& place, double score) {
    if (score <= best_score || std::abs(place.z() - ground.z()) > 1 || is_near(dismissed_, place)) return;
    lead = place;
    best_score = score;
  };
  for (const Flight& flight : slopes_) weigh(flight.near, 3 * std::abs(flight.rise_m()));
  for (const Sighting& sighting : sightings_) weigh(sighting.foot, sighting.score);
  return lead;
}

// Plain steps seen from above are one even colour, and nothing else in a building slopes down so far.
void Leads::dismiss(const Vec3& lead) {
  const auto sure =
      std::ranges::find_if(slopes_, [](const Flight& flight) { return flight.rise_m() < -kSureDescentM; });
  sure == slopes_.end() ? dismissed_.push_back(lead) : take(Flight(*sure));
}

void Leads::abandon(const Vec3& ground) {
  if (head_) abandoned_.push_back(*std::exchange(head_, ground));
}

}  // namespace whimbrel::stairs
