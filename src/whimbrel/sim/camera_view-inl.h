// A scene's boxes and triangles as the eye or the sun sees them. Highway includes this once for each target.

#if defined(WHIMBREL_SIM_CAMERA_VIEW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WHIMBREL_SIM_CAMERA_VIEW_INL_H
#undef WHIMBREL_SIM_CAMERA_VIEW_INL_H
#else
#define WHIMBREL_SIM_CAMERA_VIEW_INL_H
#endif

#include "whimbrel/sim/camera_texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {

// A linear map about the eye, from the frame of the whole scene or of one part.
struct View {
  const BoxTree* tree;
  const SceneTree::Part* part;  // Null for the whole scene.
  Eigen::Vector3f eye;
  Eigen::Matrix3f map;
  Eigen::Matrix3f normal_map;  // The cofactors, which take a cross product to that of the mapped vectors.
  float determinant;

  View of(const SceneTree::Part& inner) const {
    View view{&inner.triangles->tree, &inner, inner.from_world * (eye - inner.origin_W),
              map * inner.to_world};
    for (int i = 0; i < 3; ++i)
      view.normal_map.col(i) = view.map.col((i + 1) % 3).cross(view.map.col((i + 2) % 3));
    view.determinant = view.normal_map.col(0).dot(view.map.col(0));
    return view;
  }
};

struct Extent {
  Triple low, high;
};

HWY_INLINE Extent children_in(const View& view, const BoxTree::Node& node, int at) {
  const Triple centre = times(view.map, load(node.centres, at) - triple(view.eye));
  const Triple half = times(view.map.cwiseAbs(), load(node.half_sizes, at));
  return {centre - half, centre + half};
}

// One triangle of a leaf in each lane.
struct Corners {
  Triple a_O, b_O, c_O;
  Triple a, b, c;  // In the view.
  Mask used;

  HWY_INLINE Corners(const View& view, BoxTree::Branch leaf, int at) {
    const float* rows = view.part->triangles->rows_of(leaf) + at;
    const size_t step = leaf.count;
    a_O = {load(rows), load(rows + step), load(rows + 2 * step)};
    b_O = {load(rows + 3 * step), load(rows + 4 * step), load(rows + 5 * step)};
    c_O = {load(rows + 6 * step), load(rows + 7 * step), load(rows + 8 * step)};
    a = times(view.map, a_O - triple(view.eye));
    b = times(view.map, b_O - triple(view.eye));
    c = times(view.map, c_O - triple(view.eye));
    used = hn::FirstN(kFloats, leaf.count - at);
  }

  HWY_INLINE Extent extent() const {
    const Triple x{a.x, b.x, c.x}, y{a.y, b.y, c.y}, z{a.z, b.z, c.z};
    return {{least(x), least(y), least(z)}, {most(x), most(y), most(z)}};
  }

  // In the mesh's own frame, where a vast level ground stays exactly level.
  HWY_INLINE Triple normal_O() const { return cross(b_O - a_O, c_O - a_O); }
};

// A leaf's triangles as linear functions of the place (x, y, 1).
struct alignas(64) Outlines {
  std::array<Triples, 3> edges;  // Positive inside, and in proportion to the opposite corner's weight.
  Triples level;                 // Greater is nearer to the viewer.
  Sixteen<float> highest;        // It bounds the level of a triangle that is seen edge on.

  // The corners are places times any factor. Two triangles get exactly opposite functions for the edge that
  // they share, so no pixel slips between them.
  HWY_INLINE void set_edges(const Triple& a, const Triple& b, const Triple& c, Floats winding, int at) {
    const Floats sign = hn::CopySignToAbs(all(1), winding);
    store(cross(b + c, c - b) * sign, edges[0], at);
    store(cross(c + a, a - c) * sign, edges[1], at);
    store(cross(a + b, b - a) * sign, edges[2], at);
  }
};

HWY_INLINE Floats value_at(const Triple& linear, Floats x, Floats y) {
  return hn::MulAdd(linear.x, x, hn::MulAdd(linear.y, y, linear.z));
}

HWY_INLINE Floats most_within(const Triple& linear, const Extent& places) {
  return value_at(linear, hn::IfNegativeThenElse(linear.x, places.low.x, places.high.x),
                  hn::IfNegativeThenElse(linear.y, places.low.y, places.high.y));
}

// One triangle of a leaf in all the lanes.
struct Outline {
  Triple edge_a, edge_b, edge_c, level;
  Floats highest;
  const Texture* cut_out;
  const float* rows;
  size_t step;

  HWY_INLINE Outline(const Outlines& from, const SceneTree::Triangles& triangles, BoxTree::Branch leaf, int i)
      : edge_a(pick(from.edges[0], i)),
        edge_b(pick(from.edges[1], i)),
        edge_c(pick(from.edges[2], i)),
        level(pick(from.level, i)),
        highest(all(from.highest[i])),
        cut_out(triangles.cut_out),
        rows(triangles.rows_of(leaf) + i),
        step(leaf.count) {}

  HWY_INLINE static Triple pick(const Triples& from, int i) {
    return {all(from[0][i]), all(from[1][i]), all(from[2][i])};
  }

  HWY_INLINE Triple edges_at(Floats x, Floats y) const {
    return {value_at(edge_a, x, y), value_at(edge_b, x, y), value_at(edge_c, x, y)};
  }
  HWY_INLINE Floats level_at(Floats x, Floats y) const { return hn::Min(value_at(level, x, y), highest); }

  // Narrows `inside` to where the triangle is not cut away.
  HWY_INLINE Mask solid(const Triple& weights, Mask inside) const {
    if (cut_out == nullptr) return inside;
    const float* uv = rows + SceneTree::Triangles::kPositionRows * step;
    return covers(*cut_out, dot(weights, {all(uv[0]), all(uv[2 * step]), all(uv[4 * step])}),
                  dot(weights, {all(uv[step]), all(uv[3 * step]), all(uv[5 * step])}), inside);
  }
};

HWY_INLINE Triple weights_of(const Triple& edges) { return edges * (all(1) / (edges.x + edges.y + edges.z)); }

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
