#pragma once

// The camera works on small tiles, in two stages: rays find the surfaces, then SIMD lanes light them.

#include <array>
#include <cstdint>
#include <vector>

#include "whimbrel/world/scene.h"

namespace whimbrel {

// Pixels are stored as 4 x 4 blocks from left to right, so that any 8 or 16 in a row make a ray packet.
struct alignas(64) Tile {
  static constexpr int kWidth = 32;
  static constexpr int kHeight = 4;
  static constexpr int kPixels = kWidth * kHeight;
  static constexpr int column(int pixel) { return pixel / 16 * 4 + pixel % 4; }
  static constexpr int row(int pixel) { return pixel / 4 % 4; }

  using Floats = std::array<float, kPixels>;
  using Texels = std::array<uint32_t, kPixels>;

  std::array<Floats, 3> ray_W;  // One metre long along the optical axis.
  Floats depth_m;
  std::array<Floats, 3> normal_W;
  std::array<Floats, 3> colour;  // The material's, until lighting replaces it with what the camera sees.
  std::array<Floats, 3> glow;
  Floats gloss;
  Floats sunlit;
  Texels texel;  // For the sky: of the clouds or the panorama.
  Texels stain;
  std::array<int32_t, kPixels> object;
};

// What is the same for every tile of one frame.
struct Shot {
  // Light scattered inside the lens, around a bright source in front of it.
  struct Veil {
    Eigen::Vector3f towards_W;
    Colour peak;
    float width;  // 1 - cos(angle) where it has fallen to half.
  };

  const Scene& scene;
  const Light& light;
  Eigen::Vector3f eye_W;
  Eigen::Vector3f first_ray_W;  // Through the centre of the top left pixel.
  Eigen::Vector3f ray_per_column_W;
  Eigen::Vector3f ray_per_row_W;
  float range_m;
  std::vector<Lamp> lamps;
  std::vector<Veil> veils;
};

void trace_tile(const Shot& shot, int left, int top, int columns, Tile& tile);
void light_tile(const Shot& shot, Tile& tile);

// Darkens the creases that the depths show. `planes` and `depth_m` have room for a whole vector after each
// row.
void shade_creases(const Light& light, const cv::Mat& depth_m, double focal_px,
                   std::array<cv::Mat, 3>& planes);

// How linear light becomes grey levels.
struct Development {
  float gain = 1;
  float vignette = 0;
  float noise = 0;
  uint32_t noise_seed = 0;
};

// `planes` are red, green and blue as CV_32F, with room for a whole vector after each row.
void develop_rows(const std::array<cv::Mat, 3>& planes, const Development& development, int first_row,
                  int end_row, cv::Mat& rgb);

}  // namespace whimbrel
