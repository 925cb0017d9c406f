#pragma once

#include "whimbrel/skills/stairs/law.h"
#include "whimbrel/skills/stairs/planner.h"

namespace whimbrel::stairs {

// Which stairs to take. A box from the camera or a slope from the lidar is only a lead; where the two agree,
// there are stairs. The flights after them, beyond each landing, need no second opinion.
class Leads {
 public:
  Leads(const Vec3& start_ground, Target target, const Options& options);

  void see(const Flight& flight, const Vec3& ground);
  void see(const Look& look_M, double ground_z_m);
  void pass_over(const Vec3& ground, bool is_black);

  // Whether a box lies just above this point, or black ground has been rising in this direction and ends
  // here.
  bool leads_up(const Vec3& from, const Vec2& direction) const;

  double sense() const { return sense_; }  // 1 on the way up, and -1 on the way down.

  // The farthest point known of the stairs, and how steep they are.
  const std::optional<Vec3>& head() const { return head_; }
  const Vec3& mark(const Vec3& ground) const;  // To make for: a flight's near end, and once on it, the head.
  double slope_rad() const { return slope_rad_; }
  bool flight_ahead(const Vec3& ground) const { return head_ && sense_ * (head_->z() - ground.z()) > 0.25; }

  // The farthest height at which ground may be flown over.
  double reach_z_m() const { return (head_ ? head_->z() : start_z_m_) + sense_ * 0.45; }

  std::optional<Vec3> best(const Vec3& ground) const;
  bool ever_had_one() const { return ever_had_one_; }
  bool has_unconfirmed_steps() const { return !slopes_.empty(); }
  // It has looked at the lead from near, and the camera has not confirmed it.
  void dismiss(const Vec3& lead);

  // There is no way along the flight ahead.
  void abandon(const Vec3& ground);

 private:
  struct Sighting {
    Vec3 foot;
    double score;
  };

  bool confirmed(const Flight& flight) const;
  void take(const Flight& flight);

  Target target_;
  Options options_;
  double start_z_m_;
  double sense_;
  std::optional<Vec3> head_;
  Vec3 entry_ = Vec3::Zero();  // The near end of the newest flight.
  double slope_rad_ = 0;
  bool ever_had_one_ = false;
  std::vector<Flight> slopes_;
  std::deque<Look> looks_;
  std::vector<Sighting> sightings_;
  std::deque<Vec3> passed_;  // The last metre of black ground.
  std::vector<Vec3> flown_;  // The steps that it has passed over.
  std::vector<Vec3> dismissed_;
  std::vector<Vec3> abandoned_;
};

}  // namespace whimbrel::stairs
