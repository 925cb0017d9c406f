// Finds the triangle that each pixel's centre sees. It rasterises the scene from near to far, and skips any
// box that holds no pixel's centre or is behind what has been drawn. A view takes a point to its place in the
// tile times its depth, so triangles that reach behind the camera need no clipping.

#include <bit>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_faces.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/camera_perspective-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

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
      seen |= bits_of(reach(projected(children_in(view, node, at)), tile_.pixels.size(), shot_.range_m,
                            reaches, at))
              << at;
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
      const Mask reached =
          hn::And(corners.used, reach(projected(corners), tile_.pixels.size(), shot_.range_m, reaches, at));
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
      const Extent blocks{{x, y, all(1)}, {x + all(3), y + all(3), all(1)}};
      const Mask inside = least({most_within(outline.edge_a, blocks), most_within(outline.edge_b, blocks),
                                 most_within(outline.edge_c, blocks)}) >= all(0);
      const Mask in_front =
          hn::Min(most_within(outline.level, blocks), outline.highest) > load(&farthest_[row][at]);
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
