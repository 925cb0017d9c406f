#pragma once

// A hierarchy of bounding boxes, wide enough for SIMD lanes to test all of a node's children at once.

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <vector>

namespace whimbrel {

struct BoxTree {
  static constexpr int kWidth = 16;

  // A leaf is `count` items of `order`, starting at `first`. With no count, `first` is one of `nodes`.
  struct Branch {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  // A child that is not in use has a vast negative size, so that it overlaps nothing.
  struct alignas(64) Node {
    std::array<std::array<float, kWidth>, 3> centres;
    std::array<std::array<float, kWidth>, 3> half_sizes;
    std::array<Branch, kWidth> children;
  };

  std::vector<Node> nodes;
  std::vector<uint32_t> order;
  Branch root;
  Eigen::AlignedBox3f bounds;
};

// Leaves out the boxes that are empty. It takes time in step with their number.
BoxTree build_box_tree(const std::vector<Eigen::AlignedBox3f>& boxes, uint32_t leaf_size);

}  // namespace whimbrel
