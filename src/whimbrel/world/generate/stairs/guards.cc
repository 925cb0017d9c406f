// Rails, glass, parapets and walls along stairs, and the floors with their guarded openings.

#include <set>

#include "whimbrel/world/generate/stairs/works.h"

namespace whimbrel::stairway {
namespace {

const Point kUp = Point::UnitZ();

bool against_shell(const Plan& plan, const Edge& edge) {
  return plan.indoors &&
         !plan.shell.contains((edge.from + edge.to).head<2>() / 2 + 1.5F * kWallM * edge.outward());
}

void build_wall(Works& works, const Edge& edge, float bottom_m, float from_top_m, float to_top_m) {
  const Spot from = edge.from.head<2>();
  const Spot to = edge.to.head<2>() + (edge.corners ? kWallM : 0) * (edge.to.head<2>() - from).normalized();
  Assembly model;
  add_prism(model.add(works.style.wall),
            {lifted(from, bottom_m), lifted(to, bottom_m), lifted(to, to_top_m), lifted(from, from_top_m)},
            lifted(kWallM * edge.outward(), 0));
  works.put(model, "wall", Kind::kWall);
}

// The renderer has no see-through surfaces, so clear glass is solid and unseen.
void build_glass(Works& works, const Point& from, const Point& to) {
  Surface surface = works.designer.plain({0.5F, 0.6F, 0.58F}, 0.4F);
  surface.material.glass = true;
  Assembly model;
  add_card(model.add(surface), from + 0.05F * kUp, to - from, (works.style.rail_height_m - 0.08F) * kUp);
  works.put(model, "glass", Kind::kRail);
  works.objects.back().visible = works.style.frosted;
}

void build_wall_trim(Works& works, const Edge& edge) {
  const Style& style = works.style;
  const Point inward = lifted(-edge.outward(), 0);
  Assembly model;
  if (style.nosing_m > 0.02F) {
    const Point low = -0.22F * kUp;
    const Point high = 0.09F * kUp;
    add_prism(model.add(style.riser), {edge.from + low, edge.to + low, edge.to + high, edge.from + high},
              0.012F * inward);
  }
  const Point grip = 0.05F * inward + 0.88F * kUp;
  if (style.wall_handrails)
    add_cylinder(model.add(style.handrail), edge.from + grip, edge.to + grip, 0.021F, 0.021F, 6);
  works.put(model, "handrail", Kind::kRail);
}

// The sides of the openings and of the area cut it into cells, each wholly floor or wholly open.
std::vector<Rect> cells_of(const Rect& area, const std::vector<Rect>& openings) {
  std::array<std::vector<float>, 2> cuts;
  for (int axis = 0; axis < 2; ++axis) {
    std::set<float> all{area.min()[axis], area.max()[axis]};
    for (const Rect& rect : openings) all.insert({rect.min()[axis], rect.max()[axis]});
    for (const float cut : all) {
      if (cuts[axis].empty() || cut > cuts[axis].back() + 1e-3F) cuts[axis].push_back(cut);
    }
  }
  std::vector<Rect> cells;
  for (size_t i = 1; i < cuts[0].size(); ++i) {
    for (size_t j = 1; j < cuts[1].size(); ++j)
      cells.emplace_back(Spot(cuts[0][i - 1], cuts[1][j - 1]), Spot(cuts[0][i], cuts[1][j]));
  }
  return cells;
}

bool covers(const std::vector<Rect>& rects, const Spot& spot) {
  return std::ranges::any_of(rects, [&](const Rect& rect) { return grown(rect, 1e-3F).contains(spot); });
}

// Each has the rectangle on its right.
std::array<Edge, 4> sides_of(const Rect& rect, float z_m) {
  const std::array corners = {Rect::BottomLeft, Rect::TopLeft, Rect::TopRight, Rect::BottomRight};
  std::array<Edge, 4> sides;
  for (int i = 0; i < 4; ++i)
    sides[i] = {lifted(rect.corner(corners[i]), z_m), lifted(rect.corner(corners[(i + 1) % 4]), z_m)};
  return sides;
}

void guard_opening(Works& works, const Floor& floor, const Staircase& below, const Rect& cell) {
  for (const Edge& side : sides_of(cell, floor.z_m)) {
    const Spot beyond = (side.from + side.to).head<2>() / 2 + 0.005F * side.outward();
    const float half = below.width_m / 2 + kWallM;
    if (works.plan.shell.contains(beyond) && !covers(floor.opening, beyond) &&
        !below.head.rect(0, 0.1F, -half, half).contains(beyond))
      build_guard(works, side, works.style.upstairs, floor.z_m, floor.ceiling_m);
  }
}

// Stairs between walls often have a ceiling that climbs with them.
void build_sloped_ceiling(Works& works, const Floor& floor, const Staircase& stairs) {
  const float slope = stairs.rise_m / stairs.going_m;
  const float from_m = works.plan.covered_m;
  const float run_m = (floor.ceiling_m - floor.z_m + kSlabM) / slope;
  const float half = stairs.width_m / 2 + kWallM;
  if (from_m == 0 || from_m + run_m > stairs.length_m(0) + 1 || stairs.feet.size() > 1) return;
  const Frame& foot = stairs.feet[0];
  Assembly model;
  add_card(model.add(works.style.ceiling), foot.at(from_m, -half, stairs.height_m() - kSlabM),
           foot.at(0, 2 * half) - foot.origin, foot.at(run_m, 0, run_m * slope) - foot.origin);
  works.put(model, "sloped ceiling", Kind::kCeiling);
}

}  // namespace

void build_guard(Works& works, const Edge& edge, Guard guard, float bottom_m, float top_m) {
  const Style& style = works.style;
  const float height = style.rail_height_m;
  if (guard == Guard::kNone) return;
  if (guard == Guard::kWall) return build_wall(works, edge, bottom_m, top_m, top_m);
  if (guard == Guard::kParapet) {
    const float parapet_m = works.plan.indoors ? height : style.bars * 0.2F;
    return build_wall(works, edge, bottom_m, edge.from.z() + parapet_m, edge.to.z() + parapet_m);
  }
  const Point from = edge.from + lifted(0.03F * edge.outward(), 0);
  const Point along = edge.to - edge.from;
  Assembly model;
  Mesh& rail = model.add(style.rail);
  const auto bar = [&](Mesh& mesh, float z, float radius) {
    add_cylinder(mesh, from + z * kUp, from + along + z * kUp, radius, radius, 6, false);
  };
  const auto uprights = [&](float gap_m, float radius, float foot_m) {
    const int count = std::max(1, static_cast<int>(std::lround(along.head<2>().norm() / gap_m)));
    for (int i = 0; i <= count; ++i) {
      const Point base = from + along * i / count;
      add_cylinder(rail, base + foot_m * kUp, base + height * kUp, radius, radius, 4, false);
    }
  };
  bar(model.add(style.handrail), height, 0.016F + 0.6F * style.baluster_m);
  uprights(1.2F, 0.016F + 0.5F * style.baluster_m, -0.2F);
  if (guard == Guard::kBalusters) {
    uprights(style.baluster_gap_m, style.baluster_m, 0.06F);
    bar(rail, 0.06F, 0.014F);
  }
  for (int i = 1; guard == Guard::kBars && i <= style.bars; ++i)
    bar(rail, height * i / (style.bars + 1), 0.011F);
  works.put(model, "rail", Kind::kRail);
  if (guard == Guard::kGlass) build_glass(works, from, from + along);
}

void build_sides(Works& works, const Staircase& stairs) {
  const float base_m = stairs.feet[0].origin.z();
  const float top_m = !works.plan.terrace  ? stairs.head.origin.z() - 0.002F
                      : works.plan.indoors ? works.plan.floors[1].ceiling_m
                                           : stairs.head.origin.z() + works.style.rail_height_m;
  for (const Edge& edge : stairs.edges) {
    const Guard guard =
        against_shell(works.plan, edge) ? Guard::kWall : works.style.sides[edge.hand > 0 ? 0 : 1];
    const bool hung = guard == Guard::kParapet && works.plan.stacked;
    build_guard(works, edge, guard, hung ? std::min(edge.from.z(), edge.to.z()) - 0.2F : base_m, top_m);
    if (guard == Guard::kWall) build_wall_trim(works, edge);
  }
}

void build_floors(Works& works) {
  const Plan& plan = works.plan;
  for (size_t level = 0; level < (plan.terrace ? 1 : plan.floors.size()); ++level) {
    const Floor& floor = plan.floors[level];
    Assembly top;
    Assembly underside;
    Mesh& boards = top.add(works.style.floor);
    Mesh& slab = underside.add(works.style.ceiling);
    for (const Rect& cell : cells_of(plan.shell, floor.opening)) {
      if (!covers(floor.opening, cell.center())) {
        add_box(boards, cell, floor.z_m - 0.03F, floor.z_m);
        add_box(slab, cell, floor.z_m - kSlabM, floor.z_m - 0.03F);
      } else if (!plan.stacked || level + 1 == plan.floors.size()) {
        guard_opening(works, floor, plan.staircases[level - 1], cell);
      }
    }
    works.put(top, "floor", Kind::kGround);
    works.put(underside, "ceiling", Kind::kCeiling);
  }
  if (!plan.terrace && !plan.staircases.empty() && works.style.upstairs == Guard::kWall)
    build_sloped_ceiling(works, plan.floors.back(), plan.staircases.back());
}

void build_terrace(Works& works) {
  const Plan& plan = works.plan;
  const Rect terrace = plan.terrace.value_or(Rect());
  const Staircase& stairs = plan.staircases[0];
  const float z = stairs.height_m();
  Assembly model;
  add_box(model.add(works.style.floor), terrace, z - 0.05F, z);
  add_box(model.add(works.style.wall), terrace, 0, z - 0.05F);
  works.put(model, "terrace", Kind::kGround);
  const float half = stairs.width_m / 2;
  for (const Edge& side : sides_of(grown(terrace, -kWallM), z)) {
    const float facing = side.outward().dot(stairs.head.ahead);
    if (against_shell(plan, side) || facing > 0.5F) continue;
    std::vector<Edge> parts{side};
    if (facing < -0.5F)
      parts = {{side.from, stairs.head.at(kWallM, -half)}, {stairs.head.at(kWallM, half), side.to}};
    for (const Edge& part : parts) {
      if ((part.to - part.from).norm() > 0.1F) build_guard(works, part, works.style.upstairs, z, z);
    }
  }
}

}  // namespace whimbrel::stairway
