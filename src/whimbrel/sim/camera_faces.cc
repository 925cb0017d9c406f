// Finds the triangle that each pixel's centre sees. It rasterises the scene from near to far, and skips any
// box that holds no pixel's centre or is behind what has been drawn. A view takes a point to its place in the
// tile times its depth, so triangles that reach behind the camera need no clipping.

#include <bit>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_faces.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/camera_view-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

constexpr float kNearestM = 0.02F;
constexpr int kMiddle = Tile::kSide / 2;

// The blocks that sixteen boxes or triangles may reach, inclusive.
struct alignas(64) Reaches {
  Sixteen<int32_t> left, right, top, bottom;
  Sixteen<float> depth_m;  // The least.

  uint32_t columns(int i) const { return (2U << right[i]) - (1U << left[i]); }
};

// What `low` to `high` can be when divided by a depth between two inverse depths.
HWY_INLINE Extent projected(const Extent& box) {
  const Floats nearest = all(1) / hn::Max(box.low.z, all(kNearestM));
  const Floats farthest = all(1) / box.high.z;
  const Triple &low = box.low, &high = box.high;
  return {
      {hn::Min(low.x * nearest, low.x * farthest), hn::Min(low.y * nearest, low.y * farthest), low.z},
      {hn::Max(high.x * nearest, high.x * farthest), hn::Max(high.y * nearest, high.y * farthest), high.z}};
}

HWY_INLINE Extent projected(const Corners& corners) {
  const Triple depths{corners.a.z, corners.b.z, corners.c.z};
  const Triple inverse{all(1) / depths.x, all(1) / depths.y, all(1) / depths.z};
  const Triple x = Triple{corners.a.x, corners.b.x, corners.c.x} * inverse;
  const Triple y = Triple{corners.a.y, corners.b.y, corners.c.y} * inverse;
  const Extent tight{{least(x), least(y), least(depths)}, {most(x), most(y), most(depths)}};
  const Mask behind = tight.low.z < all(kNearestM);
  if (hn::AllFalse(kFloats, hn::And(behind, corners.used))) return tight;
  const Extent loose = projected(corners.extent());
  return {choose(behind, loose.low, tight.low), choose(behind, loose.high, tight.high)};
}

class Rasteriser {
 public:
  Rasteriser(const Shot& shot, Tile& tile) : shot_(shot), tile_(tile) {
    tile.faces.clear();
    for (int row = 0; row < tile.block_rows(); ++row) {
      farthest_[row].fill(1 / shot.range_m);
      for (int column = 0; column < tile.block_columns(); ++column) {
        tile.sights[row][column].nearness = farthest_[row];
        tile.sights[row][column].face.fill(-1);
      }
    }
    shelves_.fill(-1);
    views_.reserve(64);
    tasks_.reserve(1024);
  }

  void run() {
    views_.push_back({&shot_.scene.tree, nullptr, shot_.eye_W,
                      tile_.place_to_ray_W.cast<double>().inverse().cast<float>()});
    open(0, shot_.scene.tree.root);
    for (; shelf_ < std::ssize(shelves_); ++shelf_) {
      while (shelves_[shelf_] >= 0) {
        const Task task = tasks_[shelves_[shelf_]];
        shelves_[shelf_] = task.next;
        if (may_show(task)) open(task.view, task.branch);
      }
    }
  }

 private:
  // A branch that waits on the shelf for its depth.
  struct Task {
    BoxTree::Branch branch;
    int view, next, top, bottom;
    uint32_t columns;
    float depth_m;
  };

  HWY_INLINE Mask reach(const Extent& places, Reaches& reaches, int at) const {
    const Floats slack = all(1.0 / 128);
    const Floats left = hn::Max(hn::Ceil(places.low.x - slack + all(kMiddle)), all(0));
    const Floats top = hn::Max(hn::Ceil(places.low.y - slack + all(kMiddle)), all(0));
    const Floats right = hn::Min(places.high.x + slack + all(kMiddle), all(tile_.pixels.width - 1));
    const Floats bottom = hn::Min(places.high.y + slack + all(kMiddle), all(tile_.pixels.height - 1));
    const auto put = [at](Floats pixel, Sixteen<int32_t>& block) HWY_ATTR {
      hn::Store(
          hn::And(hn::ShiftRight<2>(hn::ConvertInRangeTo(kInts, pixel)), hn::Set(kInts, Tile::kBlocks - 1)),
          kInts, &block[at]);
    };
    put(left, reaches.left), put(right, reaches.right), put(top, reaches.top), put(bottom, reaches.bottom);
    store(hn::Max(places.low.z, all(kNearestM)), &reaches.depth_m[at]);
    return hn::And(hn::And(left <= right, top <= bottom),
                   hn::And(places.high.z > all(kNearestM), places.low.z < all(shot_.range_m)));
  }

  HWY_INLINE bool may_show(const Task& task) const {
    uint32_t columns = 0;
    for (int at = 0; at < Tile::kBlocks; at += kLanes) {
      Floats farthest = all(kInfinity);
      for (int row = task.top; row <= task.bottom; ++row)
        farthest = hn::Min(farthest, load(&farthest_[row][at]));
      columns |= bits_of(farthest * all(task.depth_m) < all(1.00001)) << at;
    }
    return (columns & task.columns) != 0;
  }

  void open(int index, BoxTree::Branch branch) {
    const View& view = views_[index];
    if (branch.count > 0 && view.part != nullptr) return draw_leaf(view, branch);
    if (branch.count > 0) {
      views_.push_back(view.of(shot_.scene.parts[view.tree->order[branch.first]]));
      return open(static_cast<int>(views_.size()) - 1, views_.back().tree->root);
    }
    const BoxTree::Node& node = view.tree->nodes[branch.first];
    Reaches reaches;
    uint32_t seen = 0;
    for (int at = 0; at < BoxTree::kWidth; at += kLanes)
      seen |= bits_of(reach(projected(children_in(view, node, at)), reaches, at)) << at;
    for (; seen != 0; seen &= seen - 1) {
      const int i = std::countr_zero(seen);
      // 32 shelves for each doubling of the depth, from 12.5 cm.
      const int rank = (std::bit_cast<int>(reaches.depth_m[i]) - std::bit_cast<int>(0.125F)) >> 18;
      int& shelf = shelves_[std::clamp(rank, shelf_, static_cast<int>(shelves_.size()) - 1)];
      const int next = std::exchange(shelf, static_cast<int>(tasks_.size()));
      tasks_.push_back({node.children[i], index, next, reaches.top[i], reaches.bottom[i], reaches.columns(i),
                        reaches.depth_m[i]});
    }
  }

  void draw_leaf(const View& view, BoxTree::Branch leaf) {
    Reaches reaches;
    Outlines outlines;
    alignas(64) Triples normals_O;
    alignas(64) Sixteen<float> per_pixel;
    uint32_t seen = 0;
    for (int at = 0; at < static_cast<int>(leaf.count); at += kLanes) {
      const Corners corners(view, leaf, at);
      const Mask reached = hn::And(corners.used, reach(projected(corners), reaches, at));
      if (hn::AllFalse(kFloats, reached)) continue;
      const Triple normal_O = corners.normal_O();
      const Floats away = dot(normal_O, corners.a_O - triple(view.eye));
      const Floats inverse = all(1) / (away * all(view.determinant));
      outlines.set_edges(corners.a, corners.b, corners.c, inverse, at);
      store(times(view.normal_map, normal_O) * inverse, outlines.level, at);
      store(all(1.00001) / load(&reaches.depth_m[at]), &outlines.highest[at]);
      store(normal_O * hn::CopySignToAbs(all(1), hn::Neg(away)), normals_O, at);
      store(hn::Abs(inverse), &per_pixel[at]);
      seen |= bits_of(hn::And(reached, hn::IsFinite(inverse))) << at;
    }
    for (; seen != 0; seen &= seen - 1) {
      const int i = std::countr_zero(seen);
      if (!draw(Outline(outlines, *view.part->triangles, leaf, i), reaches, i)) continue;
      tile_.faces.push_back({view.part,
                             view.tree->order[leaf.first + i],
                             {normals_O[0][i], normals_O[1][i], normals_O[2][i]},
                             per_pixel[i]});
    }
  }

  // The blocks of a row in which each function, at its own best corner, lets the triangle show.
  HWY_INLINE uint32_t hopeful_blocks(const Outline& outline, int row) const {
    const Floats y = hn::ConvertTo(kFloats, hn::Set(kInts, 4 * row - kMiddle));
    uint32_t columns = 0;
    for (int at = 0; at < Tile::kBlocks; at += kLanes) {
      const Floats x = hn::MulAdd(hn::Iota(kFloats, at), all(4), all(-kMiddle));
      const auto best = [&](const Triple& linear) HWY_ATTR {
        return value_at(linear, x + hn::IfThenElseZero(linear.x > all(0), all(3)),
                        y + hn::IfThenElseZero(linear.y > all(0), all(3)));
      };
      const Mask inside = least({best(outline.edge_a), best(outline.edge_b), best(outline.edge_c)}) >= all(0);
      const Mask in_front = hn::Min(best(outline.level), outline.highest) > load(&farthest_[row][at]);
      columns |= bits_of(hn::And(inside, in_front)) << at;
    }
    return columns;
  }

  HWY_INLINE bool draw(const Outline& outline, const Reaches& reaches, int i) {
    bool drawn = false;
    for (int row = reaches.top[i]; row <= reaches.bottom[i]; ++row) {
      uint32_t columns = reaches.columns(i);
      if (reaches.left[i] != reaches.right[i]) columns &= hopeful_blocks(outline, row);
      for (; columns != 0; columns &= columns - 1)
        drawn |= draw_block(outline, row, std::countr_zero(columns));
    }
    return drawn;
  }

  HWY_INLINE bool draw_block(const Outline& outline, int row, int column) {
    Tile::Sight& sight = tile_.sights[row][column];
    Floats farthest = all(kInfinity);
    bool drawn = false;
    for (int at = 0; at < 16; at += kLanes) {
      const Triple place = place_of(row, column, at);
      const Triple edges = outline.edges_at(place.x, place.y);
      const Floats nearness = outline.level_at(place.x, place.y);
      Floats kept = load(&sight.nearness[at]);
      Mask wins = hn::And(hn::And(least(edges) >= all(0), nearness > kept), nearness < all(1 / kNearestM));
      if (!hn::AllFalse(kFloats, wins)) {
        const Triple weights = weights_of(edges);
        wins = outline.solid(weights, hn::And(wins, weights.x <= all(2)));  // Not NaN, as for a mere line.
        kept = hn::IfThenElse(wins, nearness, kept);
        store(kept, &sight.nearness[at]);
        store(hn::IfThenElse(wins, weights.y, load(&sight.weights[0][at])), &sight.weights[0][at]);
        store(hn::IfThenElse(wins, weights.z, load(&sight.weights[1][at])), &sight.weights[1][at]);
        hn::Store(
            hn::IfThenElse(hn::RebindMask(kInts, wins), hn::Set(kInts, static_cast<int>(tile_.faces.size())),
                           hn::Load(kInts, &sight.face[at])),
            kInts, &sight.face[at]);
        drawn |= !hn::AllFalse(kFloats, wins);
      }
      farthest = hn::Min(farthest, kept);
    }
    if (drawn) farthest_[row][column] = hn::ReduceMin(kFloats, farthest);
    return drawn;
  }

  const Shot& shot_;
  Tile& tile_;
  alignas(64) std::array<Sixteen<float>, Tile::kBlocks> farthest_;  // The least nearness in each block.
  std::vector<View> views_;
  std::vector<Task> tasks_;
  std::array<int, 512> shelves_;  // The last task put on each.
  int shelf_ = 0;
};

void faces_on_lanes(const Shot& shot, Tile& tile) { Rasteriser(shot, tile).run(); }

}  // namespace
}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(faces_on_lanes);

void find_faces(const Shot& shot, Tile& tile) { HWY_DYNAMIC_DISPATCH(faces_on_lanes)(shot, tile); }

}  // namespace whimbrel
#endif
