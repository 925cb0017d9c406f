#include "whimbrel/skills/altitude/memory.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/intrin.hpp>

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

constexpr int kColumnCubes = Memory::kBelow + Memory::kAbove + 1;
constexpr float kNearestM = 0.3F;

// Where a camera sees the cubes of an upright column. Points are (u, v, 1) on the grid, times their depth.
struct Column {
  void project(const Eigen::Vector3f& lowest) {
    clip(lowest);
    const auto all = [](float value) { return cv::v_setall_f32(value); };
    const std::array from = {all(lowest.x()), all(lowest.y()), all(lowest.z())};
    const std::array by = {all(step.x()), all(step.y()), all(step.z())};
    const std::array last = {all(grid.x() - 1), all(grid.y() - 1)};
    const cv::v_float32x4 row = all(grid.x());
    cv::v_float32x4 cubes = cv::v_add(cv::v_float32x4(0, 1, 2, 3), all(static_cast<float>(first)));
    for (int i = first, stop = end; i < stop; i += 4, cubes = cv::v_add(cubes, all(4))) {
      const cv::v_float32x4 depth = cv::v_fma(cubes, by[2], from[2]);
      const cv::v_float32x4 inverse = cv::v_div(all(1), depth);
      const auto whole = [&](int axis) {
        const cv::v_float32x4 place = cv::v_mul(cv::v_fma(cubes, by[axis], from[axis]), inverse);
        return cv::v_cvt_f32(cv::v_trunc(cv::v_min(cv::v_max(place, all(0)), last[axis])));
      };
      cv::v_store(&cells[i], cv::v_trunc(cv::v_fma(whole(1), row, whole(0))));
      cv::v_store(&depths_m[i], depth);
      cv::v_store(&weights[i], cv::v_min(cv::v_max(cv::v_mul(inverse, all(2.5F)), all(0.15F)), all(0.45F)));
    }
  }

  // The margin to each face of the view is linear in the cube's number.
  void clip(const Eigen::Vector3f& lowest) {
    float low = 0;
    float high = kColumnCubes;
    const auto keep = [&](float margin, float rate) {
      if (rate > 0) low = std::max(low, -margin / rate);
      if (rate < 0) high = std::min(high, -margin / rate);
      if (rate == 0 && margin < 0) high = 0;
    };
    keep(lowest.z() - kNearestM, step.z());
    for (const int axis : {0, 1}) {
      keep(lowest[axis], step[axis]);
      keep(grid[axis] * lowest.z() - lowest[axis], grid[axis] * step.z() - step[axis]);
    }
    first = low < high ? cvCeil(low) : 0;
    end = low < high ? cvCeil(high) : 0;
  }

  Eigen::Vector2f grid;  // Its columns and rows.
  Eigen::Vector3f step;  // From one cube to the next.

  int first = 0;  // The cubes in view.
  int end = 0;
  std::array<int, kColumnCubes + 3> cells{};
  std::array<float, kColumnCubes + 3> depths_m{};
  std::array<float, kColumnCubes + 3> weights{};
};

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
  const int level = cell_of(X_RC.position).z();
  const int lowest = centre_.z() - kBelow;
  const Pose X_CR = X_RC.inverse();
  const Vec2 grid(bands.columns, bands.rows);
  const Vec2 focal = lens.focal_px() * grid.cwiseQuotient(Vec2(lens.width, lens.height));
  Eigen::Matrix3d onto_grid;
  onto_grid << grid.x() / 2, -focal.x(), 0, grid.y() / 2, 0, -focal.y(), 1, 0, 0;
  const Eigen::Matrix3d per_cube = kCellM * onto_grid * X_CR.rotation.toRotationMatrix();
  const Vec3 origin = onto_grid * X_CR.position;
  Column column{grid.cast<float>(), per_cube.col(2).cast<float>()};
  // A store of a byte might alias the vectors' own pointers, which would then be read again for each cube.
  const DepthBands::Band* const cells = bands.cells.data();
  float* const beliefs = belief_.data();
  uint8_t* const sky_sightings = seen_against_sky_.data();
  for (int x = centre_.x() - 2; x <= centre_.x() + kAhead; ++x) {
    for (int y = centre_.y() - cells_aside; y <= centre_.y() + cells_aside; ++y) {
      column.project((origin + per_cube * Vec3(x, y, lowest)).cast<float>());
      const size_t bottom = index(x, y, 0);
      for (int i = column.first, end = column.end; i < end; ++i) {
        const int z = lowest + i;
        const DepthBands::Band& band = cells[column.cells[i]];
        const float depth = column.depths_m[i];
        if (depth > band.far_m || (depth > band.free_m && depth < band.near_m)) continue;
        float& belief = beliefs[bottom + index(0, 0, z)];
        uint8_t& sightings = sky_sightings[bottom + index(0, 0, z)];
        if (depth < band.near_m) {
          const float rate = band.sky ? kSkyRate : belief > kOccupied ? kGiveUpRate : kClearRate;
          belief += column.weights[i] * rate * (-1 - belief);
          if (band.sky && depth < kSkySureM && sightings < kSkySightings) ++sightings;
        } else if (sightings < kSkySightings) {
          belief += column.weights[i] * band.trust * (1 - belief);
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
