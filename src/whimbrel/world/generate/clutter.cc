// The small things that a low camera meets close up.

#include "whimbrel/world/generate/things.h"

namespace whimbrel {
namespace {

const Point kFoot = Point::Zero();

// A slab on four legs.
void add_stand(Mesh& top, Mesh& legs, const Point& size) {
  add_block(top, {0, 0, size.z() - 0.05F}, {size.x(), size.y(), 0.05F});
  for (const float x : {-0.45F, 0.45F}) {
    for (const float y : {-0.42F, 0.42F}) {
      const Point foot(x * size.x(), y * size.y(), 0);
      add_cylinder(legs, foot, foot + Point(0, 0, size.z() - 0.05F), 0.028F, 0.028F, 4, false);
    }
  }
}

Object design_person(Designer& designer) {
  Assembly model;
  const float z = designer.between(1.55, 1.92);
  Mesh& trousers = model.add(designer.plain(0.4F * designer.paint_colour()));
  Mesh& shirt = model.add(designer.painted());
  Mesh& skin = model.add(designer.plain(srgb(225, 175, 145) * designer.between(0.15, 1)));
  const float stride = designer.between(0, 0.25);
  for (const float side : {-1.0F, 1.0F}) {
    add_cylinder(trousers, {side * stride, 0.11F * side, 0}, {0, 0.085F * side, 0.53F * z}, 0.06F, 0.1F, 6,
                 false);
    add_cylinder(shirt, {-side * stride, 0.27F * side, 0.47F * z}, {0, 0.2F * side, 0.81F * z}, 0.04F, 0.06F,
                 5, false);
  }
  add_ellipsoid(shirt, {0, 0, 0.665F * z}, {0.15F, 0.23F, 0.215F * z}, 8);
  add_ellipsoid(skin, {0.01F, 0, z - 0.13F}, {0.1F, 0.085F, 0.125F}, 6);
  add_ellipsoid(trousers, {-0.02F, 0, z - 0.08F}, {0.105F, 0.095F, 0.09F}, 6);
  return model.finish("person", Kind::kOther);
}

Object design_crates(Designer& designer) {
  Assembly model;
  Mesh& crates = model.add(designer.chance(0.5)
                               ? designer.wood()
                               : designer.tiled(Pattern::kPlaster, designer.vary(srgb(175, 138, 98), 0.4)));
  Point size{designer.between(0.4, 1.3), designer.between(0.4, 1.1), designer.between(0.3, 0.9)};
  Point base = kFoot;
  for (int i = designer.integer(1, 3); i > 0; --i) {
    add_block(crates, base, size);
    base += Point{designer.between(-0.1, 0.1), designer.between(-0.1, 0.1), size.z()};
    size *= designer.between(0.7, 1);
  }
  return model.finish("crates", Kind::kOther);
}

Object design_bin(Designer& designer) {
  Assembly model;
  Mesh& body = model.add(designer.painted());
  Mesh& lid = model.add(designer.painted());
  const float height = designer.between(0.6, 1.3);
  const float side = designer.between(0.4, 0.75);
  if (designer.chance(0.5)) {
    add_post(body, kFoot, height, side / 2, 10);
    add_post(lid, {0, 0, height}, 0.05F, side / 2 + 0.02F, 10);
  } else {
    const float length = side * designer.between(1, 2.5);
    add_block(body, kFoot, {length, side, height});
    add_block(lid, {0, 0, height}, {length + 0.06F, side + 0.06F, 0.07F});
  }
  return model.finish("bin", Kind::kOther);
}

Object design_seat(Designer& designer, float length_m) {
  Assembly model;
  Mesh& seat = model.add(designer.chance(0.5) ? designer.wood() : designer.painted());
  Mesh& legs = model.add(designer.plain(designer.grey(0.02, 0.4)));
  add_stand(seat, legs, {length_m, 0.48F, 0.46F});
  add_block(seat, {0, 0.22F, 0.46F}, {length_m, 0.05F, designer.between(0.35, 0.55)});
  return model.finish(length_m > 1 ? "bench" : "chair", Kind::kOther);
}

Object design_barrier(Designer& designer) {
  Assembly model;
  Mesh& body = model.add(designer.painted());
  const int form = designer.integer(0, 2);
  if (form == 0) add_cylinder(body, kFoot, {0, 0, 0.75F}, 0.2F, 0.03F, 8);
  if (form == 1) add_block(body, kFoot, {designer.between(1.5, 3), 0.4F, 0.85F});
  if (form == 2) {
    for (const float x : {-1.0F, 1.0F}) add_post(body, {x, 0, 0}, 1.1F, 0.04F, 5);
    Mesh& white = model.add(designer.plain(designer.grey(0.6, 0.9)));
    for (int i = 0; i < 5; ++i)
      add_block(i % 2 == 0 ? body : white, {0.4F * (i - 2), 0, 0.8F}, {0.4F, 0.04F, 0.25F});
  }
  return model.finish("barrier", Kind::kOther);
}

Object design_table(Designer& designer) {
  Assembly model;
  Mesh& top = model.add(designer.chance(0.5) ? designer.wood() : designer.painted());
  Mesh& dark = model.add(designer.plain(designer.grey(0.02, 0.3)));
  add_stand(top, dark, {designer.between(1, 2.2), designer.between(0.6, 1), 0.75F});
  if (designer.chance(0.5)) add_block(dark, {0, 0.1F, 0.75F}, {0.55F, designer.between(0.05, 0.3), 0.4F});
  return model.finish("table", Kind::kOther);
}

Object design_cabinet(Designer& designer) {
  Assembly model;
  const Point size{designer.between(0.7, 2.6), designer.between(0.1, 0.7), designer.between(1, 2.3)};
  add_block(model.add(designer.chance(0.5) ? designer.painted() : designer.wall()), kFoot, size);
  constexpr std::array kFronts = {Pattern::kGoods, Pattern::kGoods, Pattern::kDoor, Pattern::kPoster};
  Mesh& front = model.add(designer.card(designer.pick(kFronts), designer.grey(0.6, 1)));
  for (const float side : {-1.0F, 1.0F}) {
    if (designer.chance(0.3)) continue;
    add_card(front, {0.04F - size.x() / 2, side * (size.y() / 2 + 0.01F), 0.05F}, {size.x() - 0.08F, 0, 0},
             {0, 0, size.z() - 0.1F});
  }
  return model.finish("cabinet", Kind::kOther);
}

}  // namespace

Object design_street_clutter(Designer& designer) {
  const double draw = designer.uniform();
  if (draw < 0.22) return design_person(designer);
  if (draw < 0.42) return design_crates(designer);
  if (draw < 0.6) return design_bin(designer);
  if (draw < 0.7) return design_seat(designer, designer.between(1.4, 2));
  if (draw < 0.85) return design_barrier(designer);
  if (draw < 0.92) return design_cabinet(designer);
  return design_pole(designer, designer.between(0.8, 1.2), 0.08F);
}

Object design_furniture(Designer& designer) {
  const double draw = designer.uniform();
  if (draw < 0.2) return design_table(designer);
  if (draw < 0.35) return design_seat(designer, 0.48F);
  if (draw < 0.68) return design_cabinet(designer);
  return design_street_clutter(designer);
}

}  // namespace whimbrel
