#include "whimbrel/world/generate/stairs/plan.h"

#include <algorithm>

namespace whimbrel::stairway {
namespace {

constexpr float kFreeM = 0.55F;  // Around the way across a floor.

Measures draw_measures(Designer& designer, Form form, float height_m, bool indoors,
                       const BuildingOptions& options) {
  Measures m{.form = form, .hand = designer.chance(0.5) ? 1.0F : -1.0F};
  const bool odd = options.for_pictures && designer.chance(0.25);
  m.width_m =
      options.width_m.value_or(odd ? designer.log_uniform(0.7, indoors ? 4 : 7) : designer.log_uniform(1, 3));
  const float rise_m = indoors ? designer.between(0.15, 0.2) : designer.between(0.13, 0.18);
  int risers = std::max(form == Form::kStraight ? 3 : 8, static_cast<int>(std::lround(height_m / rise_m)));
  m.rise_m = rise_m;
  m.going_m = 0.63F - 2 * rise_m + (odd ? designer.between(-0.05, 0.12) : designer.between(-0.01, 0.03));
  m.landing_m = std::min(m.width_m, 2.0F) + designer.between(0.1, 0.6);
  m.well_m = 2 * kWallM + designer.log_uniform(0.02, odd ? 1.2 : 0.4);
  if (options.for_pictures && form != Form::kStraight && m.width_m < 1.8F && designer.chance(0.45)) {
    m.winders = std::min(risers - 4, designer.integer(3, 5) * (form == Form::kU ? 2 : 1));
    m.landing_m = m.width_m;
    risers -= m.winders - 1;
  }
  m.risers = {risers};
  if (form != Form::kStraight || risers > 18 || (risers > 9 && designer.chance(0.25))) {
    const int fewest = m.winders > 0 ? 2 : std::max(4, risers / (form == Form::kU ? 2 : 3) - 1);
    const int first = designer.integer(fewest, risers - fewest);
    m.risers = {first, risers - first};
  }
  return m;
}

Rect approach_of(const Staircase& stairs, float depth_m) {
  const float half = stairs.width_m / 2 + kWallM;
  return stairs.feet[0].rect(-depth_m, 0, -half, half);
}

Rect arrival_of(const Staircase& stairs, float depth_m) {
  const float half = stairs.width_m / 2 + kWallM;
  return stairs.head.rect(0, depth_m, -half, half);
}

std::vector<Rect> way_between(const Point& from, const Point& to, float free_m) {
  std::vector<Rect> way;
  const int count = 1 + static_cast<int>(4 * (to - from).norm());
  for (int i = 0; i <= count; ++i)
    way.push_back(grown(Rect((from + (to - from) * i / count).head<2>()), free_m));
  return way;
}

bool any_overlap(const std::vector<Rect>& some, const std::vector<Rect>& others) {
  return std::ranges::any_of(some, [&](const Rect& rect) { return overlaps(rect, others); });
}

// Somewhere on the floor at which `below` arrives, facing the place of arrival more or less.
Staircase place_apart(Designer& designer, const Measures& measures, const Staircase& below) {
  const Point arrival = below.head.at(1.3F);
  std::vector<Rect> taken = below.opening(0);
  for (Rect& rect : taken) rect = grown(rect, kWallM);
  const std::array<Spot, 4> headings = {Spot::UnitX(), Spot::UnitY(), -Spot::UnitX(), -Spot::UnitY()};
  // A U arrives beside its own opening, and leaves no more room than half its width.
  const float free_m = std::min(0.8F, below.width_m / 2);
  while (true) {
    const Frame from{arrival, designer.pick(headings)};
    const float ahead_m = designer.between(2.2, 7);
    Staircase stairs(measures, {from.at(ahead_m, ahead_m * designer.between(-0.7, 0.7)), from.ahead});
    std::vector<Rect> needed = way_between(arrival, stairs.feet[0].at(-1), free_m);
    needed.push_back(approach_of(stairs, 1.8F));
    const std::vector<Rect> own = stairs.opening(0);
    if (!any_overlap(needed, taken) && !any_overlap(own, taken) && !overlaps(arrival_of(below, 2), own))
      return stairs;
  }
}

void draw_staircases(Plan& plan, const std::string& kind, Designer& designer,
                     const BuildingOptions& options) {
  const auto any_form = [&] { return static_cast<Form>(designer.integer(0, 2)); };
  const auto storey = [&](Form form) {
    return draw_measures(designer, form, designer.between(2.6, 3.6), true, options);
  };
  if (kind == "stairs-study") {
    plan.staircases.emplace_back(Measures{.width_m = 2.85F, .rise_m = 0.165F, .going_m = 0.3F, .risers = {8}},
                                 Frame{});
  } else if (kind == "stairs-outdoor") {
    const Form form = designer.chance(options.for_pictures ? 0.6 : 0.25) ? Form::kStraight : any_form();
    const float height_m = designer.between(options.for_pictures ? 0.5 : 0.9, 3.4);
    plan.staircases.emplace_back(draw_measures(designer, form, height_m, false, options), Frame{});
  } else if (kind == "storeys-well") {
    Measures measures = storey(Form::kU);
    measures.risers[0] = measures.risers[1] = (measures.risers[0] + measures.risers[1] + 1) / 2;
    for (const float level : {0.0F, 1.0F})
      plan.staircases.emplace_back(measures, Frame{{0, 0, level * measures.height_m()}});
  } else if (kind == "storeys-apart") {
    plan.staircases.emplace_back(storey(any_form()), Frame{});
    plan.staircases.push_back(place_apart(designer, storey(any_form()), plan.staircases[0]));
  } else if (kind == "stairs-straight" && designer.chance(options.for_pictures ? 0.3 : 0.15)) {
    const float height_m = designer.between(options.for_pictures ? 0.45 : 0.9, 1.9);
    plan.staircases.emplace_back(draw_measures(designer, Form::kStraight, height_m, true, options), Frame{});
  } else {
    plan.staircases.emplace_back(storey(kind == "stairs-l"   ? Form::kL
                                        : kind == "stairs-u" ? Form::kU
                                                             : Form::kStraight),
                                 Frame{});
  }
}

void draw_shell(Plan& plan, Designer& designer, bool roomy) {
  for (const Staircase& stairs : plan.staircases) {
    for (const Rect& rect : stairs.opening(0)) plan.shell.extend(rect);
    plan.shell.extend(approach_of(stairs, designer.between(2.2, 4)))
        .extend(arrival_of(stairs, designer.between(2.2, 3.5)));
  }
  const Rect tight = plan.shell;
  const double against_wall = roomy ? 0 : designer.uniform(0.2, 0.9);
  const auto margin = [&] {
    return designer.chance(against_wall) ? 0 : designer.between(roomy ? 2.5 : 0.9, 5);
  };
  for (int axis = 0; axis < 2; ++axis) {
    plan.shell.min()[axis] -= margin();
    plan.shell.max()[axis] += margin();
  }
  if (plan.stacked) plan.shell = Rect(Spot(plan.shell.min().x(), tight.min().y()), tight.max());
  const Staircase& first = plan.staircases[0];
  if (plan.indoors && first.height_m() > 2.3F) return;
  const float half = first.width_m / 2 + kWallM;
  const auto wing = [&] { return plan.indoors ? 99 : half + margin(); };
  const float inner = first.form == Form::kU ? half : wing();
  const Rect platform = first.head.rect(0, plan.indoors ? 99 : designer.between(3, 7), first.hand * inner,
                                        -first.hand * wing());
  if (!plan.indoors) plan.shell.extend(platform);
  plan.terrace = platform.intersection(plan.shell);
}

void draw_floors(Plan& plan, Designer& designer) {
  plan.floors.resize(plan.staircases.size() + 1);
  for (size_t i = 0; i < plan.staircases.size(); ++i) {
    const Staircase& stairs = plan.staircases[i];
    Floor& above = plan.floors[i + 1];
    above.z_m = stairs.head.origin.z();
    plan.floors[i].ceiling_m = above.z_m - kSlabM;
    const float spare_m = stairs.height_m() - kSlabM - designer.between(1.95, 2.6) - stairs.rise_m;
    const bool covered = !plan.terrace && (!plan.stacked || i != 0) && designer.chance(0.7);
    plan.covered_m =
        covered ? std::clamp(spare_m * stairs.going_m / stairs.rise_m, 0.0F, stairs.length_m(0) / 2) : 0;
    above.built = above.opening = stairs.opening(plan.covered_m);
    std::ranges::copy(stairs.opening(0), std::back_inserter(plan.floors[i].built));
  }
  plan.floors.back().ceiling_m = plan.floors.back().z_m + designer.between(2.2, 3.2);
  if (!plan.terrace) return;
  plan.floors[0].built.push_back(*plan.terrace);
  plan.floors[0].ceiling_m = plan.floors[1].ceiling_m;
}

// A place on the floor that the frame looks out on, and from which the way to it is straight and free.
Point draw_end(Plan& plan, Floor& floor, const Frame& out, Designer& designer, bool in_line) {
  const Rect area = grown(plan.terrace && floor.z_m > 0 ? *plan.terrace : plan.shell, -kFreeM);
  const float wall_m = designer.between(1.5, 2.4);
  const Rect wall = out.rect(wall_m, wall_m + kWallM, -99, 99);
  if (!in_line && !plan.terrace && designer.chance(0.3) && !overlaps(wall, floor.built) &&
      area.contains(out.at(wall_m + 1.2F).head<2>())) {
    floor.partition =
        Doorway{{out.at(wall_m), out.ahead}, designer.between(1, 1.6), designer.between(2, 2.15)};
    floor.built.push_back(wall);
    return out.at(wall_m + designer.between(0.8, 1.2));
  }
  for (int attempt = 0; attempt < 40 && !in_line; ++attempt) {
    const float ahead_m = designer.between(1.3, floor.z_m > 0 ? 4 : 6);
    Point end = out.at(ahead_m, designer.between(-0.7, 0.7) * (ahead_m - 0.6F));
    if (area.contains(end.head<2>()) &&
        !any_overlap(way_between(out.at(1), end, kFreeM + kWallM), floor.built))
      return end;
  }
  return out.at(1.5F);
}

Place facing(const Point& from, const Point& to, float error_rad) {
  return {from.cast<double>(), yaw_towards((to - from).head<2>().cast<double>()) + error_rad};
}

void draw_trips(Plan& plan, Designer& designer, bool study, bool entrance) {
  const Frame& head = plan.staircases.back().head;
  const Point start =
      draw_end(plan, plan.floors[0], {Point::Zero(), -Spot::UnitX()}, designer, study || entrance);
  const Point target = study ? head.at(0.8F) : draw_end(plan, plan.floors.back(), head, designer, false);
  plan.route = {study ? Point(-0.8F, 0, 0) : start};
  if (entrance) {
    const Frame sill{{plan.shell.min().x() - kWallM, 0, 0}};
    plan.entrance = Doorway{sill, std::min(designer.between(1.2, 2), plan.staircases[0].width_m), 2.1F};
    plan.route = {sill.at(-4)};
  }
  for (const Staircase& stairs : plan.staircases) {
    if (plan.route.size() > 1 || !study) plan.route.push_back(stairs.feet[0].at(-1));
    plan.route.insert(plan.route.end(), stairs.walk.begin(), stairs.walk.end());
    if (!study) plan.route.push_back(stairs.head.at(&stairs.head == &head ? 1 : 1.3F));
  }
  plan.route.push_back(target);
  for (size_t i = 1; i < plan.route.size(); ++i) {
    for (Floor& floor : plan.floors) {
      if (std::min(std::abs(plan.route[i - 1].z() - floor.z_m), std::abs(plan.route[i].z() - floor.z_m)) <
          0.01F)
        std::ranges::copy(way_between(plan.route[i - 1], plan.route[i], 0.9F),
                          std::back_inserter(floor.ways));
    }
  }
  for (size_t i = 0; i < plan.staircases.size(); ++i) {
    plan.floors[i].ways.push_back(approach_of(plan.staircases[i], 2));
    plan.floors[i + 1].ways.push_back(arrival_of(plan.staircases[i], 2));
  }
  const float error_rad = study || entrance ? 0 : designer.between(-0.34, 0.34);
  plan.up = {facing(plan.route[0], Point::Zero(), error_rad), target.cast<double>()};
  plan.down = {facing(head.at(designer.between(0.7, 0.95)), head.origin, error_rad),
               plan.up.start.position_W};
}

}  // namespace

bool overlaps(const Rect& rect, const std::vector<Rect>& others) {
  return std::ranges::any_of(others,
                             [&](const Rect& other) { return grown(rect, -0.005F).intersects(other); });
}

Plan draw_plan(const std::string& kind, Designer& designer, const BuildingOptions& options, bool entrance) {
  Plan plan{.indoors = kind != "stairs-outdoor", .stacked = kind == "storeys-well"};
  draw_staircases(plan, kind, designer, options);
  draw_shell(plan, designer,
             kind == "storeys-apart" || (kind == "stairs-none" && designer.chance(0.5)) || !plan.indoors);
  draw_floors(plan, designer);
  draw_trips(plan, designer, kind == "stairs-study", entrance);
  return plan;
}

}  // namespace whimbrel::stairway
