#include "whimbrel/skills/altitude/memory.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::altitude {
namespace {

const Memory::Cell kLowest(-Memory::kBehind, -Memory::kAside, -Memory::kBelow);
const Memory::Cell kHighest(Memory::kAhead, Memory::kAside, Memory::kAbove);

// An outline against the sky is far surer than a depth judged against the ground. So a cube that has had sky
// behind it kSkySightings times, from this near, stays free once the camera has risen above it.
constexpr float kSkySureM = 9;

// A thing that is flown straight at keeps its place in the image, and the network may put it ever farther
// off. So the first sighting is given up slowly, unless sky shows through it.
constexpr float kClearRate = 0.6F;
constexpr float kGiveUpRate = 0.12F;
constexpr float kSkyRate = 0.5F;

}  // namespace

void Memory::fill(const Cell& low, const Cell& high, float belief) {
  for (int x = low.x(); x <= high.x(); ++x) {
    for (int y = low.y(); y <= high.y(); ++y) {
      for (int z = low.z(); z <= high.z(); ++z) {
        belief_[index(x, y, z)] = belief;
        seen_against_sky_[index(x, y, z)] = 0;
      }
    }
  }
}

void Memory::move_to(const Vec3& p_R) {
  const Cell next = cell_of(p_R);
  for (int axis = 0; axis < 3; ++axis) {
    Cell low = next + kLowest;
    Cell high = next + kHighest;
    if (next[axis] >= centre_[axis]) {
      low[axis] = std::max(low[axis], centre_[axis] + kHighest[axis] + 1);
    } else {
      high[axis] = std::min(high[axis], centre_[axis] + kLowest[axis] - 1);
    }
    fill(low, high, 0);
  }
  centre_ = next;
}

void Memory::see(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC, int cells_aside) {
  const auto columns = static_cast<float>(bands.columns);
  const auto rows = static_cast<float>(bands.rows);
  const auto focal_u = static_cast<float>(lens.focal_px() * columns / lens.width);
  const auto focal_v = static_cast<float>(lens.focal_px() * rows / lens.height);
  const int level = cell_of(X_RC.position).z();
  const Pose X_CR = X_RC.inverse();
  const Eigen::Vector3f step_C = (X_CR.rotation * Vec3(0, 0, kCellM)).cast<float>();
  for (int x = centre_.x() - 2; x <= centre_.x() + kAhead; ++x) {
    for (int y = centre_.y() - cells_aside; y <= centre_.y() + cells_aside; ++y) {
      int z = centre_.z() - kBelow;
      Eigen::Vector3f p_C = (X_CR * (kCellM * Vec3(x, y, z))).cast<float>();
      for (; z <= centre_.z() + kAbove; ++z, p_C += step_C) {
        const float depth = p_C.x();
        if (depth < 0.3F) continue;
        const float inverse = 1 / depth;
        const float u = 0.5F * columns - focal_u * p_C.y() * inverse;
        const float v = 0.5F * rows - focal_v * p_C.z() * inverse;
        if (u < 0 || u >= columns || v < 0 || v >= rows) continue;

        const DepthBands::Band& band = bands.cells[static_cast<int>(v) * bands.columns + static_cast<int>(u)];
        if (depth > band.far_m || (depth > band.free_m && depth < band.near_m)) continue;
        float& belief = belief_[index(x, y, z)];
        uint8_t& sightings = seen_against_sky_[index(x, y, z)];
        const float weight = std::clamp(2.5F * inverse, 0.15F, 0.45F);
        if (depth < band.near_m) {
          belief += weight *
                    (band.sky             ? kSkyRate
                     : belief > kOccupied ? kGiveUpRate
                                          : kClearRate) *
                    (-1 - belief);
          if (band.sky && depth < kSkySureM && sightings < kSkySightings) ++sightings;
        } else if (sightings < kSkySightings) {
          belief += weight * band.trust * (1 - belief);
        } else if (z > level && (band.trust > 0.7F || bands.blind)) {
          sightings = 0;
        }
      }
    }
  }
}

std::optional<double> Memory::surface_below_m() const {
  for (int z = centre_.z() - 1; z >= centre_.z() - kBelow; --z) {
    if (occupied(centre_.x(), centre_.y(), z)) return metres(z);
  }
  return std::nullopt;
}

void Memory::clear(const Eigen::AlignedBox3d& box_R) {
  fill(cell_of(box_R.min()).max(centre_ + kLowest), cell_of(box_R.max()).min(centre_ + kHighest), -1);
}

void Memory::touch(const Vec3& p_R) {
  const Cell cell = cell_of(p_R);
  if ((cell - centre_ >= kLowest).all() && (cell - centre_ <= kHighest).all()) {
    belief_[index(cell.x(), cell.y(), cell.z())] = 1;
  }
}

}  // namespace whimbrel::altitude
