#include "whimbrel/world/generate/rooms/interior.h"

namespace whimbrel {
namespace {

using enum Pattern;

Surface wood_or_paint(Designer& designer) {
  return designer.chance(0.6) ? timber(designer)
                              : designer.plain(designer.paint_colour(), designer.between(0, 0.2));
}

void add_legs(Mesh& mesh, const Point& size, float thickness_m) {
  for (const float x : {-0.5F, 0.5F}) {
    for (const float y : {-0.5F, 0.5F}) {
      add_block(mesh, {x * (size.x() - thickness_m), y * (size.y() - thickness_m), 0},
                {thickness_m, thickness_m, size.z()});
    }
  }
}

void add_front(Assembly& model, const Surface& surface, const Point& base, const Point& size) {
  add_card(model.add(surface), base + Point(-size.x() / 2, -size.y() / 2 - 0.003F, 0), {size.x(), 0, 0},
           {0, 0, size.z()});
}

Furniture with_top(Assembly& model, const std::string& name, const Point& size) {
  return {model.finish(name, Kind::kOther), {{{0, 0, size.z()}, {size.x(), size.y(), 0.7F}}}};
}

Furniture design_table(Designer& designer) {
  Assembly model;
  const Point size{designer.between(0.6, 2), designer.between(0.55, 1), designer.chance(0.7) ? 0.75F : 0.45F};
  Mesh& top = model.add(wood_or_paint(designer));
  add_block(top, {0, 0, size.z() - 0.04F}, {size.x(), size.y(), 0.04F});
  add_legs(designer.chance(0.5) ? top : model.add(designer.painted()), 0.94F * size,
           designer.between(0.03, 0.08));
  return with_top(model, "table", size);
}

Furniture design_desk(Designer& designer) {
  Assembly model;
  const float x = designer.between(0.65, 0.95);
  Mesh& body = model.add(wood_or_paint(designer));
  add_block(body, {0, 0, 0.71F}, {2 * x, 0.75F, 0.04F});
  add_block(body, {-x + 0.02F, 0, 0}, {0.04F, 0.7F, 0.71F});
  const Point drawers(0.42F, 0.65F, 0.71F);
  add_block(body, {x - 0.22F, 0, 0}, drawers);
  add_front(model, tinted(designer, kCupboard, designer.paint_colour(), 1), {x - 0.22F, 0, 0}, drawers);
  Mesh& dark = model.add(designer.plain(designer.grey(0.01, 0.08), 0.3F));
  add_post(dark, {-0.3F, 0.22F, 0.75F}, 0.2F, 0.03F);
  add_block(dark, {-0.3F, 0.18F, 0.87F}, {0.56F, 0.03F, 0.35F});
  add_block(dark, {-0.3F, -0.15F, 0.75F}, {0.44F, 0.14F, 0.02F});
  if (designer.chance(0.5))
    add_front(model, designer.card(kPoster), {-0.3F, 0.18F, 0.89F}, {0.52F, 0.03F, 0.31F});
  return {model.finish("desk", Kind::kOther), {{{x / 2 + 0.02F, 0, 0.75F}, {x - 0.05F, 0.7F, 0.6F}}}};
}

Furniture design_chair(Designer& designer) {
  Assembly model;
  const float length = designer.chance(0.75) ? 0.48F : designer.between(1, 1.7);
  Mesh& frame = model.add(wood_or_paint(designer));
  add_legs(frame, {length, 0.46F, 0.42F}, 0.04F);
  Mesh& seat = designer.chance(0.5) ? frame : model.add(fabric(designer));
  add_block(seat, {0, 0, 0.42F}, {length, 0.48F, 0.05F});
  add_block(seat, {0, 0.22F, designer.between(0.6, 0.8)}, {length, 0.04F, 0.22F});
  float x = 0.02F - length / 2;
  while (x < length / 2) {
    add_post(frame, {x, 0.22F, 0.45F}, 0.4F, 0.013F, 4);
    x += 0.11F;
  }
  return {model.finish("chair", Kind::kOther), {{{0, -0.03F, 0.47F}, {length, 0.42F, 0.5F}}}};
}

// A sofa or, if it is deep, a bed.
Furniture design_couch(Designer& designer) {
  Assembly model;
  const bool bed = designer.chance(0.3);
  const Point size{designer.between(0.9, 2.2), bed ? 2 : 0.9F, 0.44F};
  Mesh& body = model.add(fabric(designer));
  add_block(body, {0, 0, 0.06F}, size - Point(0, 0, 0.06F));
  add_block(bed ? model.add(timber(designer)) : body, {0, size.y() / 2 - 0.08F, 0},
            {size.x() + 0.02F, 0.2F, 0.88F});
  Mesh& cushions = designer.chance(0.5) ? body : model.add(fabric(designer));
  for (const float side : {-1.0F, 1.0F}) {
    const Point arm(side * (size.x() / 2 - 0.08F), -0.46F, 0.5F);
    if (!bed) add_cylinder(body, arm, arm + Point(0, 0.85F, 0), 0.13F, 0.13F, 10);
    add_ellipsoid(cushions, {side * size.x() / 5, size.y() / 2 - 0.24F, 0.64F},
                  {size.x() / 4.5F, 0.12F, 0.26F}, 10);
  }
  return {model.finish(bed ? "bed" : "sofa", Kind::kOther),
          {{{0, -0.17F, size.z()}, {size.x() - 0.4F, size.y() - 0.4F, 0.6F}}}};
}

// Also a filing cabinet, a fridge or a washing machine.
Furniture design_cupboard(Designer& designer) {
  Assembly model;
  const Point size{designer.between(0.45, 1.6), designer.between(0.4, 0.65),
                   designer.chance(0.65) ? designer.between(0.55, 1.1) : designer.between(1.4, 1.9)};
  const bool wooden = designer.chance(0.55);
  const Colour colour = wooden ? timber_colour(designer) : designer.paint_colour();
  Mesh& body = model.add(wooden ? tinted(designer, kGrain, colour, 1) : designer.plain(colour, 0.15F));
  const Point base(0, 0, designer.between(0.03, 0.15));
  add_legs(body, {size.x(), size.y(), base.z()}, 0.05F);
  add_block(body, base, size - base - Point(0, 0, 0.03F));
  add_block(body, {0, 0, size.z() - 0.03F}, {size.x() + 0.04F, size.y() + 0.04F, 0.03F});
  add_front(model, tinted(designer, kCupboard, colour, 1), base, size - base - Point(0, 0, 0.03F));
  if (!wooden && designer.chance(0.3)) {
    const Point porthole(0, -size.y() / 2, size.z() / 2);
    add_cylinder(model.add(designer.plain(designer.grey(0.01, 0.1), 0.4F)), porthole,
                 porthole - Point(0, 0.03F, 0), 0.19F, 0.16F, 14);
  }
  return with_top(model, "cupboard", size);
}

Furniture design_shelves(Designer& designer, const Point& size, int levels, bool books) {
  Assembly model;
  Furniture shelves;
  Mesh& frame = model.add(books ? wood_or_paint(designer) : designer.painted());
  Mesh& boards = books ? frame : model.add(designer.chance(0.5) ? timber(designer) : designer.painted());
  add_legs(frame, size, 0.02F + 0.025F * size.x());
  if (books) add_block(frame, {0, size.y() / 2, 0}, {size.x(), 0.02F, size.z()});
  const float step = (size.z() - 0.12F) / levels;
  const float thickness = 0.035F * size.y() + 0.04F * step;
  for (int level = 0; level <= levels; ++level) {
    const Point centre(0, 0, 0.12F + level * step);
    add_block(boards, centre - Point(0, 0, thickness), {size.x() - 0.01F, size.y() - 0.01F, thickness});
    if (level == levels) break;
    const Point room(size.x() * 0.9F - 0.04F, size.y(), step - thickness - 0.02F);
    if (books && designer.chance(0.6)) {
      add_front(model, designer.card(kBooks), centre, {room.x(), 0.7F * room.y(), 0.8F * room.z()});
    } else {
      shelves.shelves.push_back({centre, room});
    }
  }
  shelves.object = model.finish(books ? "bookcase" : "rack", Kind::kOther);
  return shelves;
}

Furniture design_bookcase(Designer& designer) {
  const int levels = designer.integer(2, 4);
  return design_shelves(designer, {designer.between(0.7, 1.6), 0.4F, levels * 0.5F}, levels, true);
}

Furniture design_rack(Designer& designer) {
  return design_shelves(
      designer, {designer.between(1.5, 2.7), designer.between(0.6, 1), designer.between(1.8, 2.4)}, 2, false);
}

Furniture design_pallet(Designer& designer) {
  Assembly model;
  Mesh& wood = model.add(designer.chance(0.8) ? timber(designer) : designer.painted());
  for (int i = -2; i <= 2; ++i) add_block(wood, {0, 0.2F * i, 0.11F}, {1.2F, 0.13F, 0.03F});
  for (int i = -1; i <= 1; ++i) add_block(wood, {0.55F * i, 0, 0}, {0.1F, 0.93F, 0.11F});
  return {model.finish("pallet", Kind::kOther), {{{0, 0, 0.14F}, {1.2F, 0.93F, 1.6F}}}};
}

Furniture design_deck(Designer& designer) {
  Assembly model;
  const Point size{designer.between(1.2, 3), designer.between(0.7, 1.6), designer.between(0.1, 0.35)};
  Mesh& deck = model.add(designer.chance(0.5) ? designer.floor() : designer.wall());
  add_block(deck, Point::Zero(), size);
  add_block(deck, {0, -size.y() / 2 - 0.15F, 0}, {size.x(), 0.3F, size.z() / 2});
  return with_top(model, "deck", size);
}

// People, bins, benches and barriers. The street's crates and cabinets could be taken for cardboard.
Furniture design_bystander(Designer& designer) {
  for (;;) {
    Object object = design_street_clutter(designer);
    if (object.name != "crates" && object.name != "cabinet") return {object};
  }
}

}  // namespace

Furniture design_indoor_furniture(Designer& designer, Setting setting) {
  using Designs = std::vector<Furniture (*)(Designer&)>;
  static const std::array kBySetting = {
      Designs{design_table, design_table, design_chair, design_chair, design_couch, design_couch,
              design_cupboard, design_cupboard, design_bookcase, design_desk, design_bystander},
      Designs{design_desk, design_desk, design_desk, design_chair, design_chair, design_table,
              design_cupboard, design_cupboard, design_bookcase, design_couch, design_bystander},
      Designs{design_rack, design_rack, design_pallet, design_pallet, design_table, design_cupboard,
              design_bystander, design_bystander},
      Designs{design_deck, design_deck, design_pallet, design_chair, design_chair, design_table,
              design_bystander, design_bystander}};
  return designer.pick(kBySetting[static_cast<int>(setting)])(designer);
}

}  // namespace whimbrel
