#include "whimbrel/skills/altitude/surroundings.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "whimbrel/skills/levelling.h"

namespace whimbrel::altitude {
namespace {

constexpr double kHoldS = 2.5;
constexpr double kExtraClimbM = 0.45;

}  // namespace

std::optional<DepthBands> Surroundings::update(const Sight& sight, const Situation& now, double caution,
                                               int cells_aside) {
  memory_.move_to(now.X_RB.position);
  if (now.velocity_R.z() > 1.5) climbed_s_ = now.time_s;
  std::optional<DepthBands> bands;
  if (sight.is_new) {
    horizon_ += 0.2 * (sight.horizon - horizon_);
    const std::vector<cv::Mat>& depth = sight.prediction.maps.at("depth");
    DepthBands::View view{sight.lens, sight.X_RC.rotation,
                          cells_in_view(sight.lens, sight.q_CS, depth[0].size())};
    if (far_above_everything(now)) view.above_surface_m = std::numeric_limits<double>::infinity();
    if (now.surface_met) view.above_surface_m = sight.X_RC.position.z() - now.surface_R->z();
    bands = DepthBands::from_network(depth[0], depth[1], view, caution);
    memory_.see(*bands, sight.lens, sight.X_RC, cells_aside);
    blind_share_ += 0.3 * ((bands->blind ? 1 : 0) - blind_share_);
    if (now.surface_met) compare_ground(*bands, sight, now);
  }
  if (now.surface_met) follow_beam(now);
  last_time_s_ = now.time_s;
  return bands;
}

void Surroundings::compare_ground(const DepthBands& bands, const Sight& sight, const Situation& now) {
  lowest_surface_m_ = std::min(lowest_surface_m_, now.surface_R->z());
  if (bands.ground_below_m <= 1.4 * (sight.X_RC.position.z() - lowest_surface_m_) + 1) return;
  // A wall looks like ground only from level with its top, so a climb that has just ended goes on a little.
  if (now.time_s > hold_until_s_) {
    held_height_m_ = now.X_RB.position.z() + (now.time_s < climbed_s_ + kHoldS ? kExtraClimbM : 0);
  }
  hold_until_s_ = now.time_s + kHoldS;
}

void Surroundings::follow_beam(const Situation& now) {
  const bool went_through = memory_.surface_below_m().value_or(-1e9) > now.surface_R->z() + 3;
  const double moved_m = std::abs(now.velocity_R.x()) * (now.time_s - last_time_s_);
  beam_through_m_ = std::clamp(beam_through_m_ + (went_through ? moved_m : -0.5 * moved_m), 0.0, 4.0);
  memory_.touch(*now.surface_R);
}

// No echo is also what water or a broken sensor gives, so the camera or the altimeter must agree.
bool Surroundings::far_above_everything(const Situation& now) const {
  if (now.surface_met) return false;
  const bool high = now.X_RB.position.z() > kFarTooHighM;
  return now.surface_R ? high || horizon_ > 0.9 : horizon_ > (high ? 0.4 : 0.9);
}

std::optional<double> Surroundings::height_to_hold_m(double time_s) const {
  return time_s < hold_until_s_ ? std::optional(held_height_m_) : std::nullopt;
}

}  // namespace whimbrel::altitude
