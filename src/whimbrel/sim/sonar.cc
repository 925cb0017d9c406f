#include "whimbrel/sim/sonar.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace whimbrel {

double ping_forward(const Scene& scene, const Pose& X_WB, double noise_m, Random random) {
  constexpr int kRays = 48;
  constexpr double kHalfAngleRad = radians(15);
  constexpr double kLeastFacing = 0.5;  // The cosine of the angle of incidence.
  constexpr double kGoldenAngleRad = 2.399963;
  constexpr double kNone = std::numeric_limits<double>::infinity();
  if (random.chance(0.05)) return kNone;
  // The rays lie like a sunflower's seeds, turned anew for each ping so that no pole stays between them.
  const double turn_rad = random.uniform(0, 2 * kPi);
  double nearest_m = kNone;
  for (int i = 0; i < kRays; ++i) {
    const Vec2 aside =
        std::tan(kHalfAngleRad) * std::sqrt(i / (kRays - 1.0)) * direction_of(turn_rad + kGoldenAngleRad * i);
    const Vec3 ray_W = X_WB.rotation * Vec3(1, aside.x(), aside.y()).normalized();
    const auto hit = scene.cast(X_WB.position, ray_W, std::min(nearest_m, kSonarRangeM));
    if (hit && -hit->normal_W.dot(ray_W) > kLeastFacing) nearest_m = hit->distance_m;
  }
  return std::max(0.0, nearest_m * random.normal(1, 0.01) + random.normal(0, noise_m));
}

}  // namespace whimbrel
