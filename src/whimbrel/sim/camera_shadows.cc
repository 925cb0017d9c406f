// Exact shadows, with no shadow map. Seen from the sun, the points that a tile shows are places with heights.
// They are sieved down the scene's tree together, and each triangle darkens those that lie under it.

#include <bit>
#include <deque>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_shadows.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/camera_view-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

constexpr float kFarthestShadowM = 400;

// A point that is found to be in shadow gets an infinite height, which puts it under nothing else.
struct Points {
  std::array<std::array<float, Tile::kSide * Tile::kSide + 16>, 3> axes;
  int count = 0;

  HWY_INLINE Triple at(int i) const { return {load(&axes[0][i]), load(&axes[1][i]), load(&axes[2][i])}; }

  HWY_INLINE void append(const Triple& points, Mask wanted) {
    store(hn::Compress(points.x, wanted), &axes[0][count]);
    store(hn::Compress(points.y, wanted), &axes[1][count]);
    store(hn::Compress(points.z, wanted), &axes[2][count]);
    count += static_cast<int>(hn::CountTrue(kFloats, wanted));
  }

  // Fills the last vector.
  HWY_INLINE void close() { store(all(kInfinity), &axes[2][count]); }

  // Undoes one `append`, from `next` on, for the heights alone.
  HWY_INLINE Floats take_back(Mask wanted, int& next) const {
    return hn::Expand(load(&axes[2][std::exchange(next, next + hn::CountTrue(kFloats, wanted))]), wanted);
  }

  // Of those still lit, in every lane. It has no top.
  HWY_INLINE Extent extent() const {
    Triple low{all(kInfinity), all(kInfinity), all(kInfinity)};
    Triple high = low * all(-1);
    for (int i = 0; i < count; i += kLanes) {
      const Triple point = at(i);
      const Mask lit = point.z < all(kInfinity);
      low = choose(lit, {hn::Min(low.x, point.x), hn::Min(low.y, point.y), hn::Min(low.z, point.z)}, low);
      high = choose(lit, {hn::Max(high.x, point.x), hn::Max(high.y, point.y), high.z}, high);
    }
    return {{hn::MinOfLanes(kFloats, low.x), hn::MinOfLanes(kFloats, low.y), hn::MinOfLanes(kFloats, low.z)},
            {hn::MaxOfLanes(kFloats, high.x), hn::MaxOfLanes(kFloats, high.y), high.z}};
  }
};

HWY_INLINE Mask may_shade(const Extent& above, const Extent& below) {
  const Mask across = hn::And(above.low.x <= below.high.x, above.high.x >= below.low.x);
  const Mask along = hn::And(above.low.y <= below.high.y, above.high.y >= below.low.y);
  return hn::And(hn::And(across, along), above.high.z > below.low.z);
}

bool shade_by_leaf(const View& view, BoxTree::Branch leaf, Points& points) {
  const Extent below = points.extent();
  Outlines outlines;
  uint32_t near = 0;
  for (int at = 0; at < static_cast<int>(leaf.count); at += kLanes) {
    const Corners corners(view, leaf, at);
    const Extent above = corners.extent();
    const Mask reached = hn::And(corners.used, may_shade(above, below));
    if (hn::AllFalse(kFloats, reached)) continue;
    const Triple normal_O = corners.normal_O();
    const Triple normal = times(view.normal_map, normal_O);
    const Floats offset = dot(normal_O, corners.a_O - triple(view.eye)) * all(view.determinant);
    const Floats inverse = all(1) / normal.z;
    outlines.set_edges({corners.a.x, corners.a.y, all(1)}, {corners.b.x, corners.b.y, all(1)},
                       {corners.c.x, corners.c.y, all(1)}, inverse, at);
    store(Triple{hn::Neg(normal.x), hn::Neg(normal.y), offset} * inverse, outlines.level, at);
    store(above.high.z, &outlines.highest[at]);
    const Triple edges{most_within(load(outlines.edges[0], at), below),
                       most_within(load(outlines.edges[1], at), below),
                       most_within(load(outlines.edges[2], at), below)};
    near |= bits_of(hn::And(hn::And(reached, least(edges) >= all(0)), hn::IsFinite(inverse))) << at;
  }
  bool shaded = false;
  for (; near != 0; near &= near - 1) {
    const Outline outline(outlines, *view.part->triangles, leaf, std::countr_zero(near));
    for (int i = 0; i < points.count; i += kLanes) {
      const Triple point = points.at(i);
      const Triple edges = outline.edges_at(point.x, point.y);
      Mask under = hn::And(least(edges) >= all(0), outline.level_at(point.x, point.y) > point.z);
      if (hn::AllFalse(kFloats, under)) continue;
      under = outline.solid(weights_of(edges), hn::And(under, most(edges) > all(0)));
      store(hn::IfThenElse(under, all(kInfinity), point.z), &points.axes[2][i]);
      shaded |= !hn::AllFalse(kFloats, under);
    }
  }
  return shaded;
}

// `sieves[depth]` holds the points, and the deeper ones are spare. It says whether it shaded any.
bool shade(const SceneTree& scene, const View& view, BoxTree::Branch branch, std::deque<Points>& sieves,
           size_t depth) {
  Points& points = sieves[depth];
  if (branch.count > 0 && view.part != nullptr) return shade_by_leaf(view, branch, points);
  if (branch.count > 0) {
    const View inner = view.of(scene.parts[view.tree->order[branch.first]]);
    return shade(scene, inner, inner.tree->root, sieves, depth);
  }
  const BoxTree::Node& node = view.tree->nodes[branch.first];
  const Extent below = points.extent();
  alignas(64) Triples lows, highs;
  uint32_t near = 0;
  for (int at = 0; at < BoxTree::kWidth; at += kLanes) {
    const Extent above = children_in(view, node, at);
    store(above.low, lows, at), store(above.high, highs, at);
    near |= bits_of(may_shade(above, below)) << at;
  }
  Points& sieved = depth + 1 < sieves.size() ? sieves[depth + 1] : sieves.emplace_back();
  bool shaded = false;
  for (; near != 0; near &= near - 1) {
    const int child = std::countr_zero(near);
    const Extent above{Outline::pick(lows, child), Outline::pick(highs, child)};
    sieved.count = 0;
    for (int i = 0; i < points.count; i += kLanes) {
      const Triple point = points.at(i);
      const Mask under = may_shade(above, {point, point});
      if (!hn::AllFalse(kFloats, under)) sieved.append(point, under);
    }
    sieved.close();
    if (sieved.count == 0 || !shade(scene, view, node.children[child], sieves, depth + 1)) continue;
    shaded = true;
    for (int i = 0, next = 0; next < sieved.count; i += kLanes) {
      const Triple point = points.at(i);
      const Mask under = may_shade(above, {point, point});
      if (hn::AllFalse(kFloats, under)) continue;
      store(hn::IfThenElse(under, sieved.take_back(under, next), point.z), &points.axes[2][i]);
    }
  }
  return shaded;
}

void shadows_on_lanes(const Shot& shot, Tile& tile) {
  const Eigen::Vector3f sun = shot.light.towards_sun.cast<float>().normalized();
  View view{&shot.scene.tree, nullptr, shot.eye_W};
  // Any measure that grows along a sunbeam will do for height. The world's own rules out the ground at once.
  const Eigen::Vector3f up = sun.z() > 0.2F ? Eigen::Vector3f(0, 0, 1 / sun.z()) : sun;
  view.map << sun.unitOrthogonal().transpose(), sun.cross(sun.unitOrthogonal()).transpose(), up.transpose();
  const auto for_each_receiver = [&](const auto& visit) HWY_ATTR {
    for (int row = 0; row < tile.block_rows(); ++row) {
      for (int column = 0; column < tile.block_columns(); ++column) {
        Tile::Surface& surface = tile.surfaces[row][column];
        for (int at = 0; at < 16; at += kLanes) {
          const Mask near = load(&surface.depth_m[at]) < all(kFarthestShadowM);
          if (hn::AllFalse(kFloats, near)) continue;
          visit(surface, at, place_of(row, column, at),
                hn::And(near, dot(load(surface.normal_W, at), triple(sun)) > all(0)));
        }
      }
    }
  };

  thread_local std::deque<Points> sieves(1);
  Points& points = sieves.front();
  points.count = 0;
  for_each_receiver([&](const Tile::Surface& surface, int at, const Triple& place, Mask facing) HWY_ATTR {
    // Lifted off its surface, so that rounding does not put it in that surface's own shadow.
    const Floats depth = load(&surface.depth_m[at]);
    const Triple lift_W = load(surface.normal_W, at) * hn::MulAdd(depth, all(2e-4), all(0.004));
    const Triple point = times(view.map, times(tile.place_to_ray_W, place) * depth + lift_W);
    points.append({point.x, point.y, point.z + all(0.01)}, facing);
  });
  points.close();
  if (points.count == 0 || !shade(shot.scene, view, view.tree->root, sieves, 0)) return;
  int next = 0;
  for_each_receiver([&](Tile::Surface& surface, int at, const Triple&, Mask facing) HWY_ATTR {
    store(hn::IfThenElseZero(points.take_back(facing, next) < all(kInfinity), all(1)), &surface.sunlit[at]);
  });
}

}  // namespace
}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(shadows_on_lanes);

void cast_shadows(const Shot& shot, Tile& tile) { HWY_DYNAMIC_DISPATCH(shadows_on_lanes)(shot, tile); }

}  // namespace whimbrel
#endif
