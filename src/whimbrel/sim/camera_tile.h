#pragma once

// The camera draws square tiles in four stages, all on SIMD lanes: it finds the triangle that each pixel
// sees, then that surface's colour and normal, then whether the sun reaches it, and lights it.

#include <array>
#include <cstdint>
#include <vector>

#include "whimbrel/world/scene_tree.h"

namespace whimbrel {

// Red, green and blue as CV_32F, with room for a whole vector after each row and whole blocks below.
using Planes = std::array<cv::Mat, 3>;

// One number for each pixel of a 4 x 4 block, row by row, or for each child of a tree's node.
template <class Number>
using Sixteen = std::array<Number, 16>;

// What is the same for every tile of one frame.
struct Shot {
  struct Spot {
    Eigen::Vector3f position_W;
    Colour intensity;
    Eigen::Vector3f direction_W;
    float edge;  // The cosine of the cone's half angle.
  };

  // Light scattered inside the lens, around a bright source in front of it.
  struct Veil {
    Eigen::Vector3f towards_W;
    Colour peak;
    float width;  // 1 - cos(angle) where it has fallen to half.
  };

  const SceneTree& scene;
  const Light& light;
  Eigen::Vector3f eye_W;
  Eigen::Matrix3d pixel_to_ray_W;  // From column, row and 1 to a ray that is 1 m long on the optical axis.
  float range_m;
  std::vector<Spot> lamps;
  std::vector<Veil> veils;
};

struct Tile {
  static constexpr int kBlocks = 16;  // Along each side.
  static constexpr int kSide = 4 * kBlocks;

  // A triangle that some pixel has seen.
  struct Face {
    const SceneTree::Part* part;
    uint32_t triangle;
    Eigen::Vector3f normal_O;  // Towards the eye, of any length.
    float per_pixel;           // The share of its area that one pixel covers, over twice the depth cubed.
  };

  struct alignas(64) Sight {
    Sixteen<float> nearness;                // Inverse depth.
    Sixteen<int32_t> face;                  // -1 for the sky.
    std::array<Sixteen<float>, 2> weights;  // Of its second and third corners.
  };

  // Only the depth and the object mean anything for the sky.
  struct alignas(64) Surface {
    Sixteen<float> depth_m;
    Sixteen<int32_t> object;
    std::array<Sixteen<float>, 3> normal_W, albedo, glow;
    Sixteen<float> gloss;
    Sixteen<float> sunlit;
  };

  cv::Rect pixels;
  Eigen::Matrix3f place_to_ray_W;  // A place is a column and a row, counted from the tile's middle, and 1.
  std::vector<Face> faces;
  std::array<std::array<Sight, kBlocks>, kBlocks> sights;
  std::array<std::array<Surface, kBlocks>, kBlocks> surfaces;

  int block_columns() const { return (pixels.width + 3) / 4; }
  int block_rows() const { return (pixels.height + 3) / 4; }
};

void find_faces(const Shot& shot, Tile& tile);
void find_surfaces(Tile& tile);
void cast_shadows(const Shot& shot, Tile& tile);
void light_tile(const Shot& shot, const Tile& tile, Planes& planes, cv::Mat& depth_m, cv::Mat& objects);

// Darkens the creases that the depths show.
void shade_creases(const Light& light, const cv::Mat& depth_m, double focal_px, Planes& planes);

// How linear light becomes grey levels.
struct Development {
  float gain = 1;
  float vignette = 0;
  float noise = 0;
  uint32_t noise_seed = 0;
};

void develop_rows(const Planes& planes, const Development& development, cv::Range rows, cv::Mat& rgb);

}  // namespace whimbrel
