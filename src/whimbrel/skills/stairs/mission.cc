#include "whimbrel/skills/stairs/mission.h"

#include <fmt/format.h>

#include <algorithm>

namespace whimbrel::stairs {
namespace {

constexpr double kReplanS = 0.39;
constexpr double kSurveyRad = radians(100);
constexpr double kStareRad = radians(270);
constexpr double kLongestTurnS = 12;
constexpr double kRetreatS = 30;
constexpr double kHandOverM = 0.4;  // The autopilot lands it from this height.

// Without a height, the target is on whatever floor lies up to one storey above the start.
Target target_of(const Goal& goal, double start_z_m) {
  return {{goal.target_W.x(), goal.target_W.y(), goal.target_height_m.value_or(start_z_m + 3.6)},
          goal.target_height_m ? 1.9 : 3.15};
}

}  // namespace

Mission::Mission(const Vec3& start_ground, const Goal& goal, const Options& options)
    : options_(options),
      target_(target_of(goal, start_ground.z())),
      start_ground_(start_ground),
      map_(empty_map()),
      leads_(start_ground, target_, options),
      pilot_(goal.speed_m_s, options),
      ground_(start_ground) {}

Map Mission::empty_map() const {
  const auto [low_m, high_m] = std::minmax(start_ground_.z(), target_.position.z());
  return {start_ground_.head<2>(), std::max(low_m, start_ground_.z() - 100) - 4,
          std::min(high_m, start_ground_.z() + 100) + 4};
}

void Mission::see(const Sweep& sweep, double ground_z_m) {
  const Expectation expected{leads_.sense() < 0, std::bind_front(&Leads::leads_up, &leads_)};
  const std::array profiles = {trace_ground(sweep, ground_z_m, 1, expected),
                               trace_ground(sweep, ground_z_m, -1, expected)};
  ground_ = {sweep.origin.x(), sweep.origin.y(), ground_z_m};
  map_.add(sweep, profiles);
  leads_.pass_over(ground_, !ground_below(sweep));
  for (const Profile& profile : profiles) {
    for (const Flight& flight : profile.flights) leads_.see(flight, ground_);
  }
}

bool Mission::watching() const {
  return !failure_ && stage_ != Stage::kSettle && !leads_.flight_ahead(ground_) && !on_target_floor();
}

Decision Mission::step(double time_s, const Pose& X_MB) {
  time_s_ = time_s;
  position_ = X_MB.position;
  pilot_.update(time_s, X_MB);
  if (!facing_rad_) {
    facing_rad_ = pilot_.yaw_rad();
    progress_s_ = time_s;
    begin(Stage::kFace, kSurveyRad);
    station_.z() = std::min(station_.z(), ground_.z() + options_.height_m);
  }
  if (stage_ == Stage::kSettle) return settle();
  watch_progress();
  if (stage_ == Stage::kTravel) return travel();

  const bool surveying = stage_ == Stage::kFace && !faced_lead_;
  const bool found_flight = !surveying && !had_flight_ && leads_.flight_ahead(ground_);
  if (found_flight || pilot_.turned_rad() > until_turned_rad_ || time_s > stage_s_ + kLongestTurnS) {
    if (faced_lead_ && !found_flight) leads_.dismiss(*faced_lead_);
    begin(Stage::kTravel);
    return travel();
  }
  return {.command = pilot_.hold(station_,
                                 stage_ == Stage::kSpin ? pilot_.spin() : pilot_.weave(*facing_rad_), map_),
          .status = status()};
}

void Mission::begin(Stage stage, double turn_rad) {
  stage_ = stage;
  stage_s_ = time_s_;
  station_ = position_;
  until_turned_rad_ = pilot_.turned_rad() + turn_rad;
  had_flight_ = leads_.flight_ahead(ground_);
  faced_lead_.reset();
  route_.reset();
}

void Mission::look_round() {
  looked_round_z_m_ = ground_.z();
  begin(Stage::kSpin, 2 * kPi);
}

Decision Mission::travel() {
  if (!route_ || time_s_ > planned_s_ + kReplanS || pilot_.is_blocked(*route_, map_)) find_route();
  if (failure_ && (!route_ || time_s_ > progress_s_ + kRetreatS)) return give_up(*failure_);
  if (route_ && (route_->end_ground - ground_).norm() < 0.25) arrive();
  return {.command = route_ ? pilot_.follow(*route_, map_) : pilot_.hold(station_, pilot_.spin(), map_),
          .status = status()};
}

void Mission::arrive() {
  const Route route = *route_;
  if (route.kind == Route::Kind::kLanding) {
    begin(Stage::kSettle);
    station_ = route.end_ground;
    facing_rad_ = pilot_.yaw_rad();
    return;
  }
  begin(route.kind == Route::Kind::kFrontier ? Stage::kSpin : Stage::kFace,
        route.kind == Route::Kind::kFrontier ? kHalfTurnRad : kStareRad);
  station_ = route.points.back().position;
  facing_rad_ = yaw_towards((route.gaze - position_).head<2>());
  if (route.kind == Route::Kind::kFrontier) exhausted_.push_back(route.end_ground);
  if (route.kind == Route::Kind::kViewpoint) faced_lead_ = route.gaze;
}

Decision Mission::settle() {
  const Vec3 offset = position_ - station_;
  const bool over = offset.head<2>().norm() < 0.12 || time_s_ > stage_s_ + 3;
  if (over && offset.z() < kHandOverM)
    return failure_ ? give_up(*failure_) : Decision{.state = Decision::State::kArrived};
  const double height_m = over ? kHandOverM - 0.25 : std::min(offset.z(), 0.7);
  return {.command = pilot_.sink_to(station_ + Vec3(0, 0, height_m), *facing_rad_), .status = status()};
}

std::string Mission::status() const {
  if (failure_) return "finding level ground: " + *failure_;
  if (stage_ == Stage::kSettle) return "landing";
  if (stage_ != Stage::kTravel) return faced_lead_ ? "looking at what may be stairs" : "looking round";
  if (on_target_floor() || (route_ && route_->kind == Route::Kind::kLanding)) return "going to the target";
  if (!leads_.flight_ahead(ground_))
    return leads_.best(ground_) ? "going to what may be stairs" : "looking for the way on";
  return fmt::format("{} stairs of {:.0f} degrees", leads_.sense() > 0 ? "climbing" : "descending",
                     degrees(leads_.slope_rad()));
}

}  // namespace whimbrel::stairs
