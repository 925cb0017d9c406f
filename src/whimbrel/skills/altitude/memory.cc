#include "whimbrel/skills/altitude/memory.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whimbrel::altitude {
namespace {

const Memory::Cell kLowest(-Memory::kBehind, -Memory::kAside, -Memory::kBelow);
const Memory::Cell kHighest(Memory::kAhead, Memory::kAside, Memory::kAbove);

// Nearer than this, a cube spans several of the image's cells, and a pole could hide between two cubes.
constexpr float kWideCubeM = 4.5F;
constexpr float kNoSurfaceM = 1e6F;

// A network that is less sure than this, as in fog or before a blank wall, is not believed either way.
constexpr float kSureScale = 0.25F;
constexpr float kGuessScale = 0.8F;

DepthBands widened(const DepthBands& bands) {
  DepthBands wide = bands;
  for (size_t i = 0; i < bands.cells.size(); ++i) {
    const size_t column = i % bands.columns;
    for (const size_t beside :
         {column > 0 ? i - 1 : i, std::cmp_less(column + 1, bands.columns) ? i + 1 : i}) {
      if (bands.cells[beside].near_m < 0.8F * wide.cells[i].near_m) wide.cells[i] = bands.cells[beside];
    }
  }
  return wide;
}

}  // namespace

DepthBands DepthBands::from_network(const cv::Mat& log_depth, const cv::Mat& log_scale,
                                    const cv::Mat_<uint8_t>& in_view, double caution) {
  constexpr auto kCellM = static_cast<float>(Memory::kCellM);
  DepthBands bands{log_depth.cols, log_depth.rows};
  bands.cells.reserve(log_depth.total());
  for (int row = 0; row < log_depth.rows; ++row) {
    for (int column = 0; column < log_depth.cols; ++column) {
      if (in_view(row, column) == 0) {
        bands.cells.push_back({0, kNoSurfaceM, kNoSurfaceM});
        continue;
      }
      const float depth = std::exp(log_depth.at<float>(row, column));
      const float scale = std::exp(log_scale.at<float>(row, column));
      const float spread = 1 + static_cast<float>(caution) * std::min(scale, kGuessScale);
      const float near_m = depth / spread - 0.5F * kCellM;
      const float doubt = std::clamp((scale - kSureScale) / (kGuessScale - kSureScale), 0.F, 1.F);
      bands.cells.push_back({near_m * (1 - doubt), near_m, depth * std::min(spread, 1.25F) + 1.5F * kCellM});
    }
  }
  return bands;
}

void Memory::forget(const Cell& low, const Cell& high) {
  for (int x = low.x(); x <= high.x(); ++x) {
    for (int y = low.y(); y <= high.y(); ++y) {
      for (int z = low.z(); z <= high.z(); ++z) belief_[index(x, y, z)] = 0;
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
    forget(low, high);
  }
  centre_ = next;
}

void Memory::see(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC, int cells_aside) {
  const DepthBands wide = widened(bands);
  const auto columns = static_cast<float>(bands.columns);
  const auto rows = static_cast<float>(bands.rows);
  const auto focal_u = static_cast<float>(lens.focal_px() * columns / lens.width);
  const auto focal_v = static_cast<float>(lens.focal_px() * rows / lens.height);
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
        const DepthBands& seen = depth < kWideCubeM ? wide : bands;
        const DepthBands::Band& band = seen.cells[static_cast<int>(v) * seen.columns + static_cast<int>(u)];
        if (depth > band.far_m || (depth > band.free_m && depth < band.near_m)) continue;
        const float evidence = depth < band.near_m ? -1.F : 1.F;
        float& belief = belief_[index(x, y, z)];
        // It is quicker to believe in a surface than to give one up.
        const float weight = std::clamp(2.5F * inverse, 0.15F, 0.45F) * (evidence > 0 ? 1.F : 0.6F);
        belief += weight * (evidence - belief);
      }
    }
  }
}

void Memory::touch(const Vec3& p_R) {
  const Cell cell = cell_of(p_R);
  if ((cell - centre_ >= kLowest).all() && (cell - centre_ <= kHighest).all()) {
    belief_[index(cell.x(), cell.y(), cell.z())] = 1;
  }
}

}  // namespace whimbrel::altitude
