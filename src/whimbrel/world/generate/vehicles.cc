#include "whimbrel/world/generate/things.h"

namespace whimbrel {
namespace {

// A convex side view (x forward, z up), drawn out across the width.
void add_prism(Mesh& mesh, const std::vector<Eigen::Vector2f>& outline, float width_m) {
  const auto at = [&](size_t i, float side) {
    const Eigen::Vector2f& corner = outline[i % outline.size()];
    return Point(corner.x(), side * width_m / 2, corner.y());
  };
  for (size_t i = 0; i < outline.size(); ++i) {
    add_polygon(mesh, {at(i, -1), at(i, 1), at(i + 1, 1), at(i + 1, -1)});
    if (i < 2) continue;
    add_polygon(mesh, {at(0, -1), at(i - 1, -1), at(i, -1)});
    add_polygon(mesh, {at(0, 1), at(i, 1), at(i - 1, 1)});
  }
}

// Wheels, lamps and bumpers.
void add_running_gear(Designer& designer, Assembly& model, float length_m, float width_m, float radius_m) {
  Mesh& rubber = model.add(designer.plain(designer.grey(0.012, 0.03)));
  Mesh& bright = model.add(designer.plain(designer.grey(0.4, 0.8)));
  Mesh& red = model.add(designer.plain(srgb(170, 25, 20)));
  for (const float end : {-1.0F, 1.0F}) {
    const Point axle(0.31F * end * length_m, 0, radius_m);
    const Point out(0, width_m / 2 + 0.02F, 0);
    add_cylinder(rubber, axle - out, axle + out, radius_m, radius_m, 10);
    add_cylinder(bright, axle - 1.01F * out, axle + 1.01F * out, radius_m / 2, radius_m / 2, 6);
    const Point bumper(end * (length_m / 2 + 0.02F), -width_m / 2, 0.9F * radius_m);
    add_card(rubber, bumper, {0, width_m, 0}, {0, 0, 0.18F});
    for (const float y : {0.08F, width_m - 0.43F}) {
      add_card(end > 0 ? bright : red, bumper + Point(0, y, 0.26F), {0, 0.35F, 0}, {0, 0, 0.15F});
    }
  }
}

Surface glass(Designer& designer) { return designer.plain(designer.vary(srgb(32, 40, 46), 0.5), 0.35F); }

}  // namespace

Object design_car(Designer& designer) {
  Assembly model;
  const bool van = designer.chance(0.22);
  const float x = van ? designer.between(2.4, 2.9) : designer.between(1.85, 2.4);
  const float width = van ? 1.95F : 1.75F;
  const float top = van ? designer.between(1.9, 2.5) : designer.between(1.35, 1.7);
  const float belt = top * 0.58F;
  const float boot = van || designer.chance(0.5) ? -x + 0.1F : -0.65F * x;
  const float screen = x * (van ? 0.75F : 0.5F);
  Mesh& body = model.add(designer.plain(designer.paint_colour(), designer.between(0.05, 0.25)));
  add_prism(body, {{-x, 0.22F}, {x, 0.22F}, {x, belt - 0.14F}, {screen, belt}, {-x, belt}}, width);
  add_prism(model.add(glass(designer)),
            {{boot, belt}, {screen, belt}, {screen - 0.65F, top}, {boot + 0.4F, top}}, width - 0.16F);
  add_box(body, {boot + 0.38F, 0.06F - width / 2, top - 0.03F},
          {screen - 0.63F, width / 2 - 0.06F, top + 0.03F});
  add_box(body, {van ? -x : -0.3F, 0.05F - width / 2, belt},
          {van ? 0.2F * x : -0.18F, width / 2 - 0.05F, top});
  add_running_gear(designer, model, 2 * x, width, 0.33F);
  return model.finish(van ? "van" : "car", Kind::kVehicle);
}

Object design_bus(Designer& designer, float length_m, float height_m) {
  Assembly model;
  constexpr float kWidth = 2.5F;
  const float x = length_m / 2;
  const float z = height_m;
  add_prism(model.add(designer.plain(designer.paint_colour(), 0.12F)),
            {{-x, 0.3F}, {x, 0.3F}, {x, 0.92F * z}, {x - 0.4F, z}, {0.3F - x, z}, {-x, 0.92F * z}}, kWidth);
  Mesh& panes = model.add(glass(designer));
  Mesh& livery = model.add(designer.chance(0.5) ? designer.card(Pattern::kPoster) : designer.painted());
  const int count = std::max(1, static_cast<int>(length_m / 1.5F));
  const float pitch = (length_m - 0.5F) / count;
  const float sill = z * designer.between(0.42, 0.52);
  for (const float side : {-1.0F, 1.0F}) {
    const float y = side * (kWidth / 2 + 0.01F);
    for (int i = 0; i < count; ++i) {
      const float bottom = side < 0 && i % 4 == 3 ? 0.45F : sill;  // A door.
      add_card(panes, {0.3F - x + i * pitch, y * 1.004F, bottom}, {pitch - 0.12F, 0, 0},
               {0, 0, 0.84F * z - bottom});
    }
    add_card(livery, {-x, y, 0.65F * sill}, {length_m, 0, 0}, {0, 0, 0.27F * sill}, {0, 0}, {4, 0.5F});
    add_card(panes, {side * (x + 0.01F), -1.1F, sill - 0.2F * side}, {0, 2.2F, 0},
             {0, 0, 0.84F * z - sill + 0.2F * side});
  }
  add_running_gear(designer, model, length_m, kWidth, 0.48F);
  return model.finish("bus", Kind::kVehicle);
}

Object design_lorry(Designer& designer) {
  Assembly model;
  const float x = designer.between(3.2, 6.5);
  const float cab = designer.between(2.4, 3.1);
  add_prism(model.add(designer.plain(designer.paint_colour(), 0.15F)),
            {{x - 1.9F, 0.4F}, {x, 0.4F}, {x, cab - 0.2F}, {x - 0.3F, cab}, {x - 1.9F, cab}}, 2.3F);
  add_box(model.add(glass(designer)), {x - 1.1F, -1.16F, cab - 1.1F}, {x + 0.01F, 1.16F, cab - 0.3F});
  add_box(model.add(designer.plain(designer.grey(0.02, 0.06))), {-x, -1, 0.45F}, {x - 1.9F, 1, 1.05F});
  const Surface load =
      designer.chance(0.3) ? Surface{designer.card(Pattern::kPoster).material, 4} : designer.painted();
  add_box(model.add(load), {-x, -1.25F, 1.05F}, {x - 2.05F, 1.25F, designer.between(2.2, 4)});
  add_running_gear(designer, model, 2 * x, 2.3F, 0.5F);
  return model.finish("lorry", Kind::kVehicle);
}

Object design_aircraft(Designer& designer, float length_m) {
  Assembly model;
  Mesh& skin = model.add(designer.plain(designer.grey(0.45, 0.9), 0.15F));
  Mesh& livery = model.add(designer.plain(designer.paint_colour(), 0.15F));
  Mesh& dark = model.add(glass(designer));
  // In units of its length.
  add_ellipsoid(skin, {0.17F, 0, 0.15F}, {0.33F, 0.07F, 0.075F}, 12);
  add_cylinder(skin, {0.05F, 0, 0.15F}, {-0.5F, 0, 0.19F}, 0.067F, 0.014F, 10);
  add_ellipsoid(dark, {0.28F, 0, 0.19F}, {0.11F, 0.052F, 0.045F}, 8);
  add_block(skin, {0.15F, 0, designer.chance(0.5) ? 0.225F : 0.1F}, {0.16F, 1.15F, 0.016F});
  add_block(livery, {-0.44F, 0, 0.19F}, {0.09F, 0.36F, 0.01F});
  add_prism(livery, {{-0.5F, 0.19F}, {-0.33F, 0.19F}, {-0.46F, 0.37F}, {-0.52F, 0.37F}}, 0.012F);
  for (const Point& wheel : {Point(0.38F, 0, 0), Point(0.1F, -0.06F, 0), Point(0.1F, 0.06F, 0)}) {
    add_post(dark, wheel, 0.12F, 0.012F, 5);
  }
  for (Mesh* mesh : {&skin, &livery, &dark}) transform(*mesh, Eigen::Affine3f(Eigen::Scaling(length_m)));
  return model.finish("aircraft", Kind::kVehicle);
}

Object design_boat(Designer& designer) {
  Assembly model;
  const float x = designer.between(2.5, 5.5);
  add_prism(model.add(designer.painted()), {{-x, -0.2F}, {0.6F * x, -0.2F}, {x, 1}, {-x, 0.8F}}, 0.55F * x);
  Mesh& cabin = model.add(designer.plain(designer.grey(0.6, 0.9)));
  add_block(cabin, {-0.1F * x, 0, 0.8F}, {0.7F * x, 0.4F * x, 1.2F});
  add_block(model.add(glass(designer)), {-0.05F * x, 0, 1.4F}, {0.62F * x, 0.41F * x, 0.4F});
  add_post(cabin, {0.3F * x, 0, 0.8F}, x * designer.between(0.6, 2), 0.06F);
  return model.finish("boat", Kind::kVehicle);
}

}  // namespace whimbrel
