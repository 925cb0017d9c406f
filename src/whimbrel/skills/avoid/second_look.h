#pragma once

// From close by, a real object may go undetected, so one that was misplaced cannot be told from it. Before
// it gives up, the vehicle goes back the way it came and looks again from where both would show.

#include <optional>
#include <vector>

#include "whimbrel/core/frames.h"

namespace whimbrel::avoid {

class SecondLook {
 public:
  struct Step {
    std::optional<Vec3> go_to_R;  // If empty, it hovers and faces the target.
  };

  // Call it at every decision. Empty unless a look is under way.
  std::optional<Step> follow(const Vec3& p_R, double now_s);

  // False if it has looked from about here before, or has no way to go back by.
  bool begin(const Vec3& p_R, double now_s);

 private:
  std::vector<Vec3> path_R_;
  std::optional<Vec3> stuck_R_;
  double go_until_s_ = 0;
  double watch_until_s_ = 0;
};

}  // namespace whimbrel::avoid
