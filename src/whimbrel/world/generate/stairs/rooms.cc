// What stands around the stairs: walls, doorways, lamps and furniture indoors; ground and scenery outdoors.

#include "whimbrel/world/generate/features.h"
#include "whimbrel/world/generate/stairs/works.h"

namespace whimbrel::stairway {
namespace {

// `wall` spans the whole room; the doorway, if there is one, is cut out of it.
void build_wall(Works& works, const Rect& wall, float bottom_m, float top_m,
                const std::optional<Doorway>& doorway) {
  Assembly model;
  Mesh& mesh = model.add(works.style.wall);
  if (doorway) {
    const Frame& sill = doorway->sill;
    const float half = doorway->width_m / 2;
    const float lintel_m = sill.origin.z() + doorway->height_m;
    Mesh& frame = model.add(works.style.handrail);
    for (const float side : {-1.0F, 1.0F}) {
      const Rect part = sill.rect(-1, 1, side * half, side * 99).intersection(wall);
      if (part.sizes().minCoeff() > 0.01F) add_box(mesh, part, bottom_m, top_m);
      add_box(frame, sill.rect(-0.015F, kWallM + 0.015F, side * (half - 0.005F), side * (half + 0.07F)),
              bottom_m, lintel_m);
    }
    add_box(mesh, sill.rect(0, kWallM, -half, half), lintel_m, top_m);
  } else {
    add_box(mesh, wall, bottom_m, top_m);
  }
  works.put(model, "wall", Kind::kWall);
}

// Along each side of the area, with x along it and the area on the right.
std::array<std::pair<Frame, float>, 4> walls_of(const Rect& area, float z_m) {
  const Spot size = area.sizes();
  return {{{{lifted(area.corner(Rect::BottomLeft), z_m), Spot::UnitY()}, size.y()},
           {{lifted(area.corner(Rect::TopLeft), z_m), Spot::UnitX()}, size.x()},
           {{lifted(area.corner(Rect::TopRight), z_m), -Spot::UnitY()}, size.y()},
           {{lifted(area.corner(Rect::BottomRight), z_m), -Spot::UnitX()}, size.x()}}};
}

Spot any_spot(Designer& designer, const Rect& area) {
  const Spot share{designer.between(0, 1), designer.between(0, 1)};
  return area.min() + share.cwiseProduct(area.sizes());
}

void hang_lamps(Works& works, const Floor& floor, const std::vector<Rect>& opening_above) {
  const Rect area = grown(works.plan.shell, -0.55F);
  const Object lamp = design_ceiling_lamp(works.designer, works.style.setting);
  for (int count = 2 + static_cast<int>(area.volume() / 14); count > 0; --count) {
    const Spot spot = any_spot(works.designer, area);
    if (overlaps(grown(Rect(spot), 0.7F), opening_above)) continue;
    works.put(lamp, {lifted(spot, floor.ceiling_m)});
  }
}

}  // namespace

void furnish(Works& works, const Floor& floor, const Rect& area, double look_alike_share) {
  Designer& designer = works.designer;
  std::vector<Rect> taken = floor.built;
  const auto stand = [&](const Object& object, const Frame& frame, bool on_wall = false) {
    const Eigen::AlignedBox3f box = bounds_of(object).cast<float>();
    const Rect rect = frame.rect(box.min().x(), box.max().x(), box.min().y(), box.max().y());
    const bool flat = (on_wall && box.sizes().y() < 0.09F) || box.sizes().z() < 0.02F;
    if (!grown(area, 0.01F).contains(rect) || overlaps(grown(rect, 0.02F), taken) ||
        (!flat && overlaps(rect, floor.ways)) ||
        (works.plan.indoors && floor.z_m + box.max().z() > floor.ceiling_m))
      return false;
    taken.push_back(rect);
    works.put(object, frame);
    return true;
  };
  if (works.plan.entrance && floor.z_m == 0)
    taken.push_back(works.plan.entrance->sill.rect(0, 0.3F, -1.1F, 1.1F));
  const float gap_m = designer.between(1.5, 4);
  for (const auto& [wall, length_m] : walls_of(area, floor.z_m)) {
    if (works.plan.shell.contains(wall.at(length_m / 2, 0.1F).head<2>())) continue;  // A terrace's edge.
    float x = designer.between(0.5, gap_m);
    while (x < length_m) {
      if (const bool alike = designer.chance(look_alike_share); alike || works.plan.indoors) {
        const Object object =
            alike ? design_look_alike(designer) : design_wall_fitting(designer, works.style.setting);
        if (stand(object, {wall.at(x), wall.ahead}, works.plan.indoors) && !works.plan.indoors) {
          const float half = footprint_of(object).sizes().x() / 2 + 0.2F;
          build_wall(works, wall.rect(x - half, x + half, 0, kWallM), 0, floor.z_m + 2.3F, {});
        }
      }
      x += designer.between(0.5, 1.5) * gap_m;
    }
  }
  for (int count = designer.integer(0, 1 + static_cast<int>(area.volume() / 10)); count > 0; --count) {
    const Object object = !works.plan.indoors || designer.chance(0.25)
                              ? design_street_clutter(designer)
                              : design_indoor_furniture(designer, works.style.setting).object;
    stand(object, {lifted(any_spot(designer, area), floor.z_m),
                   designer.chance(0.5) ? Spot::UnitX() : Spot::UnitY()});
  }
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (!designer.chance(look_alike_share)) continue;
    const Spot size{designer.between(1.5, 4), designer.between(0.9, 2.5)};
    const Object stripes = design_stripes(designer, size);
    stand(stripes, {lifted(any_spot(designer, area), floor.z_m),
                    designer.chance(0.7) ? Spot::UnitX() : Spot::UnitY()});
  }
}

void build_rooms(Works& works) {
  const Plan& plan = works.plan;
  const float top_m = plan.floors.back().ceiling_m;
  for (const auto& [wall, length_m] : walls_of(plan.shell, 0)) {
    build_wall(works, wall.rect(-kWallM, length_m, 0, kWallM), -kSlabM, top_m,
               wall.ahead == Spot::UnitY() ? plan.entrance : std::nullopt);
  }
  Assembly roof;
  add_box(roof.add(works.style.ceiling), grown(plan.shell, kWallM), top_m, top_m + kSlabM);
  works.put(roof, "ceiling", Kind::kCeiling);
  for (size_t level = 0; level < plan.floors.size(); ++level) {
    const Floor& floor = plan.floors[level];
    if (floor.partition)
      build_wall(works, floor.partition->sill.rect(0, kWallM, -99, 99).intersection(plan.shell), floor.z_m,
                 floor.ceiling_m, floor.partition);
    const bool last = level + 1 == plan.floors.size();
    if (last || !plan.terrace)
      hang_lamps(works, floor, last ? std::vector<Rect>() : plan.floors[level + 1].opening);
  }
}

void build_surroundings(Works& works) {
  Designer& designer = works.designer;
  const Plan& plan = works.plan;
  Site site(designer);
  constexpr std::array kGrounds = {Pattern::kGrass, Pattern::kGrass, Pattern::kPaving, Pattern::kAsphalt,
                                   Pattern::kSoil};
  works.put(design_plain(designer.ground(designer.pick(kGrounds)), "ground"), {{0, 0, -0.02F}});
  if (plan.indoors) return;
  Rect taken = grown(plan.shell, 1.5F);
  if (plan.terrace && designer.chance(0.5)) {
    const Staircase& stairs = plan.staircases[0];
    const float depth_m = plan.terrace->sizes().dot(stairs.head.ahead.cwiseAbs());
    const Point size{designer.between(8, 20), 8, designer.between(6, 14)};
    const Frame place{stairs.head.at(depth_m + 4.8F, 0, -stairs.height_m()), left_of(stairs.head.ahead)};
    const Rect ground = place.rect(-size.x() / 2, size.x() / 2, -4, 4);
    if (stairs.form != Form::kU) {
      works.put(design_building(designer, size, static_cast<Roof>(designer.integer(0, 2)), true), place);
      taken.extend(ground);
    }
  }
  site.reserve({taken.center(), taken.sizes() / 2});
  const Lot near{taken.center(), taken.sizes() / 2 + Spot::Constant(14)};
  site.scatter(
      designer.integer(0, 7),
      [&] {
        const Point size{designer.between(7, 18), designer.between(6, 11), designer.between(4, 18)};
        return design_building(designer, size, static_cast<Roof>(designer.integer(0, 2)), true);
      },
      near);
  site.scatter(
      designer.integer(0, 4),
      [&] { return designer.chance(0.5) ? design_car(designer) : design_boundary(designer, 7); }, near);
  site.scatter(2, [&] { return design_lamp_post(designer, designer.between(4, 7)); }, near);
  const std::vector<Object> trees =
      design_trees(designer, {Species::kBroadleaf, Species::kBush, Species::kConifer, Species::kBare}, 2);
  site.scatter_copies(designer.integer(0, 24), trees, near);
  for (const Object& object : site.objects) {
    if (!plan.shell.intersects(footprint_of(object))) works.objects.push_back(object);
  }
}

}  // namespace whimbrel::stairway
