// Sorts the boxes along a Morton curve, and cuts the list where the codes' highest bit changes.

#include "whimbrel/world/box_tree.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace whimbrel {
namespace {

using Box = Eigen::AlignedBox3f;

struct Item {
  uint32_t code;
  uint32_t index;
};
using Items = std::span<Item>;

// Puts two zeros after each of ten bits.
uint32_t spread(uint32_t bits) {
  bits = (bits | bits << 16) & 0x030000ff;
  bits = (bits | bits << 8) & 0x0300f00f;
  bits = (bits | bits << 4) & 0x030c30c3;
  return (bits | bits << 2) & 0x09249249;
}

void sort_by_code(Items items) {
  if (items.size() < 128) {
    std::ranges::stable_sort(items, {}, &Item::code);
    return;
  }
  std::vector<Item> spare(items.size());
  Items to = spare;
  for (int shift = 0; shift < 32; shift += 8, std::swap(items, to)) {
    std::array<uint32_t, 256> places{};
    for (const Item& item : items) ++places[item.code >> shift & 255];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Item& item : items) to[places[item.code >> shift & 255]++] = item;
  }
}

struct Builder {
  const std::vector<Box>& boxes;
  uint32_t leaf_size;
  std::vector<Item> all;
  BoxTree tree;

  void arrange(Items items) const {
    Box centres;
    for (const Item& item : items) centres.extend(boxes[item.index].center());
    const float size = centres.sizes().maxCoeff() + 1e-20F;
    for (Item& item : items) {
      const Box& box = boxes[item.index];
      const Eigen::Vector3i cell = ((box.center() - centres.min()) * (1023 / size)).cast<int>();
      // Large things go apart, or they would swell the boxes of their small neighbours.
      const uint32_t large = box.sizes().maxCoeff() > size / 4 ? 1 : 0;
      item.code = large << 30 | spread(cell.x()) << 2 | spread(cell.y()) << 1 | spread(cell.z());
    }
    sort_by_code(items);
  }

  // The size of the first of two parts.
  size_t cut(Items items) const {
    if (items.front().code == items.back().code) arrange(items);
    const uint32_t bit = std::bit_floor(items.front().code ^ items.back().code);
    if (bit == 0) return items.size() / 2;
    return std::ranges::partition_point(items, [&](const Item& item) { return (item.code & bit) == 0; }) -
           items.begin();
  }

  std::pair<BoxTree::Branch, Box> grow(Items items) {
    Box bounds;
    if (!items.empty() && items.size() <= leaf_size) {
      for (const Item& item : items) bounds.extend(boxes[item.index]);
      return {{static_cast<uint32_t>(items.data() - all.data()), static_cast<uint32_t>(items.size())},
              bounds};
    }
    // Cutting stops at a size that will fill the nodes below.
    size_t small_enough = leaf_size;
    while (10 * small_enough < items.size()) small_enough *= 10;
    std::array<Items, BoxTree::kWidth> parts = {items};
    for (size_t count = 1; count < parts.size(); ++count) {
      Items& largest = *std::ranges::max_element(parts, {}, &Items::size);
      if (largest.size() <= small_enough) break;
      const size_t first = cut(largest);
      parts[count] = largest.subspan(first);
      largest = largest.first(first);
    }
    BoxTree::Node node{};
    for (auto& half_sizes : node.half_sizes) half_sizes.fill(-1e30F);
    for (size_t i = 0; i < parts.size() && !parts[i].empty(); ++i) {
      const auto [branch, box] = grow(parts[i]);
      node.children[i] = branch;
      bounds.extend(box);
      for (int axis = 0; axis < 3; ++axis) {
        const float centre = node.centres[axis][i] = box.center()[axis];
        node.half_sizes[axis][i] = 0.500001F * box.sizes()[axis] + 1e-6F * std::abs(centre);  // For rounding.
      }
    }
    tree.nodes.push_back(node);
    return {{static_cast<uint32_t>(tree.nodes.size() - 1), 0}, bounds};
  }
};

}  // namespace

BoxTree build_box_tree(const std::vector<Box>& boxes, uint32_t leaf_size) {
  Builder builder{boxes, leaf_size};
  builder.all.reserve(boxes.size());
  for (uint32_t i = 0; i < boxes.size(); ++i) {
    if (!boxes[i].isEmpty()) builder.all.push_back({0, i});
  }
  BoxTree& tree = builder.tree;
  std::tie(tree.root, tree.bounds) = builder.grow(builder.all);
  tree.nodes.shrink_to_fit();
  tree.order.resize(builder.all.size());
  std::ranges::transform(builder.all, tree.order.begin(), &Item::index);
  return std::move(tree);
}

}  // namespace whimbrel
