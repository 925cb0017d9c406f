// What hangs on walls and ceilings or lies about, and the light indoors.

#include <algorithm>

#include "whimbrel/world/generate/rooms/interior.h"

namespace whimbrel {
namespace {

using enum Pattern;
const Point kFoot = Point::Zero();

const Mesh* bulb_of(const Object& object) {
  if (object.kind != Kind::kCeiling) return nullptr;
  const auto glows = [](const Mesh& mesh) { return mesh.material.glow.maxCoeff() > 0; };
  const auto found = std::ranges::find_if(*object.shape, glows);
  return found == object.shape->end() ? nullptr : &*found;
}

// A picture on a slab that hangs on the wall.
void add_panel(Assembly& model, const Surface& frame, const Surface& picture, const Point& size, float sill_m,
               const Eigen::Vector2f& uv_min = {0, 0}, const Eigen::Vector2f& uv_max = {1, 1}) {
  add_block(model.add(frame), {0, -size.y() / 2, sill_m}, size);
  add_card(model.add(picture), {0.04F - size.x() / 2, -size.y() - 0.003F, sill_m + 0.04F},
           {size.x() - 0.08F, 0, 0}, {0, 0, size.z() - 0.08F}, uv_min, uv_max);
}

void add_crate(Designer& designer, Assembly& model, const Point& size) {
  Mesh& slats = model.add(designer.chance(0.7) ? timber(designer) : designer.painted());
  add_block(model.add(designer.plain(designer.grey(0.01, 0.06))), kFoot, 0.93F * size);
  const int count = designer.integer(3, 5);
  for (int i = 0; i < count; ++i) {
    add_block(slats, {0, 0, size.z() * i / count}, {size.x(), size.y(), 0.75F * size.z() / count});
    add_block(slats, {0, size.y() * ((i + 0.5F) / count - 0.5F), 0.95F * size.z()},
              {size.x(), 0.8F * size.y() / count, 0.05F * size.z()});
  }
}

void add_pot_plant(Designer& designer, Assembly& model, float size_m) {
  const Colour clay = designer.vary(srgb(175, 105, 70), 0.4);
  add_cylinder(model.add(designer.plain(designer.chance(0.5) ? clay : designer.paint_colour())), kFoot,
               {0, 0, 0.6F * size_m}, 0.22F * size_m, 0.33F * size_m, 12);
  Mesh& leaves =
      model.add(designer.card(designer.chance(0.6) ? kLeaves : kBlades, designer.leaf_colour(false)));
  for (int i = 0; i < 5; ++i) {
    const Point across = size_m * Point(std::cos(0.63F * i), std::sin(0.63F * i), 0);
    add_card(leaves, Point(0, 0, 0.5F * size_m) - across / 2, across,
             {0, 0, size_m * designer.between(0.6, 1.3)});
  }
}

}  // namespace

Object design_small_clutter(Designer& designer, float size_m) {
  Assembly model;
  const Point size = size_m * Point{1, designer.between(0.5, 1), designer.between(0.4, 1)};
  const Point top(0, 0, size.z());
  const int form = designer.integer(0, 9);
  if (form <= 1) add_pot_plant(designer, model, size_m);
  if (form == 2) add_crate(designer, model, size);
  if (form == 3) add_ellipsoid(model.add(fabric(designer)), top / 2, size / 2, 10);  // A bag or a cushion.
  if (form == 4) {  // A bucket, basket or drum.
    add_cylinder(model.add(designer.chance(0.5) ? designer.painted() : fabric(designer)), kFoot, 1.3F * top,
                 size_m * designer.between(0.3, 0.45), size_m * 0.45F, 14);
  }
  if (form == 5) {  // A plastic tub with its lid, or a case with its handle.
    add_block(model.add(designer.plain(designer.paint_colour(), 0.3F)), kFoot, 0.92F * size);
    Mesh& lid = model.add(designer.plain(designer.paint_colour(), 0.3F));
    add_block(lid, 0.88F * top, {size.x(), size.y(), 0.1F * size.z()});
    add_block(lid, 0.98F * top, size_m * Point(0.35F, 0.05F, 0.08F));
  }
  if (form == 6) {  // A block of wood or masonry, or a pouffe.
    const std::array surfaces = {timber(designer), fabric(designer), designer.tiled(kBrick, Colour::Ones()),
                                 designer.tiled(kRock, designer.grey(0.15, 0.5))};
    add_block(model.add(designer.pick(surfaces)), kFoot, size);
  }
  if (form == 7) {  // Shoes, bottles or toys.
    Mesh& things = model.add(designer.painted());
    for (int i = designer.integer(2, 4); i > 0; --i) {
      const Point foot = size_m * Point{designer.between(-0.3, 0.3), designer.between(-0.3, 0.3), 0};
      add_ellipsoid(things, foot + top / 6, {0.2F * size_m, 0.1F * size_m, size.z() / 6}, 6);
      add_post(things, foot, size.z() * designer.between(0.3, 1), 0.07F * size_m);
    }
  }
  if (form == 8) {  // A pile of books or towels.
    float z = 0;
    while (z < 0.6F * size.z()) {
      const Point base{designer.between(-0.08, 0.08) * size_m, designer.between(-0.08, 0.08) * size_m, z};
      add_block(model.add(designer.painted()), base, {0.7F * size.x(), 0.7F * size.y(), 0.095F * size_m});
      z += 0.1F * size_m;
    }
  }
  if (form == 9) {  // A table lamp.
    add_post(model.add(designer.painted()), kFoot, size_m, 0.05F * size_m);
    add_cylinder(model.add(fabric(designer)), {0, 0, 0.8F * size_m}, {0, 0, 1.3F * size_m}, 0.4F * size_m,
                 0.25F * size_m, 12);
  }
  return model.finish("clutter", Kind::kOther);
}

Object design_wall_fitting(Designer& designer, Setting setting) {
  Assembly model;
  const Surface frame = designer.chance(0.4) ? timber(designer) : designer.plain(designer.paint_colour());
  const Point size{designer.between(0.5, 1.6), 0.04F, designer.between(0.5, 1.2)};
  const double draw = designer.uniform(0, setting == Setting::kYard ? 0.62 : 1);
  if (draw < 0.28) {
    const Surface door =
        designer.chance(0.6) ? designer.card(kDoor) : tinted(designer, kCupboard, timber_colour(designer), 1);
    add_panel(model, frame, door, {1, 0.05F, 2.1F}, 0);
  } else if (draw < 0.52) {
    Surface window = designer.card(kWindows);
    if (setting != Setting::kYard) window.material.glow = designer.vary({1.6F, 1.8F, 2}, 0.4);
    add_panel(model, frame, window, size + Point(0.3F, 0, 0.2F), 0.85F, {0, 0},
              Eigen::Vector2f::Ones() / kWindowsPerSide);
  } else if (draw < 0.8) {
    const auto& views = designer.photos().panoramas;
    const float u = designer.between(0, 0.8);
    if (views.empty() || designer.chance(0.3)) {
      add_panel(model, frame, designer.card(designer.chance(0.7) ? kPoster : kOrnament), size, 1);
    } else {
      add_panel(model, frame, {{.colour = Colour::Ones(), .albedo = designer.pick(views)}}, size, 1,
                {u, 0.35F}, {u + 0.2F, 0.65F});
    }
  } else if (draw < 0.88) {  // A screen or a whiteboard.
    add_panel(model, frame, designer.plain(Colour::Constant(designer.chance(0.5) ? 0.01F : 0.85F), 0.25F),
              size, 1);
  } else {  // The folds of a curtain, or the ribs of a radiator.
    const bool curtain = designer.chance(0.6);
    Mesh& folds = model.add(curtain ? fabric(designer) : designer.plain(designer.grey(0.6, 0.9), 0.2F));
    float x = -size.x() / 2;
    while (x < size.x() / 2) {
      add_post(folds, {x, -0.05F, 0.12F}, curtain ? 2.1F : 0.6F, curtain ? 0.055F : 0.035F);
      x += 0.09F;
    }
  }
  return model.finish("fitting", Kind::kWall);
}

Object design_rug(Designer& designer, float length_m, float width_m) {
  Assembly model;
  add_card(model.add(designer.card(kRug, designer.grey(0.6, 1))),
           {-length_m / 2, -width_m / 2, designer.between(0.004, 0.012)}, {length_m, 0, 0}, {0, width_m, 0});
  return model.finish("rug", Kind::kGround);
}

Object design_ceiling_lamp(Designer& designer, Setting setting) {
  static const auto kClear = std::make_shared<const Texture>(cv::Mat4b(2, 2, cv::Vec4b(255, 255, 255, 0)));
  Assembly model;
  Mesh& bulb = model.add(designer.glowing({{.colour = Colour::Constant(0.8F), .albedo = kClear}}));
  if (setting == Setting::kHome) {
    add_cylinder(bulb, kFoot, {0, 0, -kLampDropM}, designer.between(0.15, 0.3), 0.12F, 12);
  } else {
    add_block(bulb, {0, 0, -0.06F}, {1.2F, designer.between(0.12, 0.6), 0.06F});
  }
  return model.finish("lamp", Kind::kCeiling);
}

bool has_ceiling_lamps(const World& world) { return std::ranges::any_of(world.objects, bulb_of); }

Light generate_indoor_light(const World& world, float brightness, Random random) {
  static const Photos kNoPhotos;
  Designer designer(random, kNoPhotos);
  const float warmth = designer.between(-0.12, 0.25);
  const Colour white = brightness * designer.vary({1 + warmth, 1, 1 - warmth}, 0.2);
  // Light from the windows is a sun that casts no shadows.
  Light light{.sun = white * designer.between(0.15, 0.55), .shadows = false};
  light.towards_sun.head<2>() = direction_of(designer.uniform(0, 2 * kPi));
  light.towards_sun.z() = designer.uniform(0.2, 1.2);
  light.towards_sun.normalize();
  light.ambient_from_sky = white * designer.between(0.35, 0.6);
  light.ambient_from_ground = light.ambient_from_sky * designer.between(0.45, 0.85);
  light.zenith = 0.7F * white;
  light.horizon = 0.5F * white;
  light.glow = 1.5F * brightness;
  light.occlusion_m = designer.between(0.35, 0.7);
  const bool dark = brightness < 0.1F;
  const float power = designer.between(0.8, 3) * (dark ? 0.25F : brightness);
  for (const Object& object : world.objects) {
    const Mesh* bulb = bulb_of(object);
    if (bulb == nullptr || designer.chance(dark ? 0.7 : 0.1)) continue;
    light.lamps.push_back({.position_W = object.X_WO.translation().cast<double>() - 0.2 * Vec3::UnitZ(),
                           .intensity = power * (bulb->material.glow / bulb->material.glow.maxCoeff()).sqrt(),
                           .cone_half_angle_rad = radians(88),
                           .glare = dark ? 1e-4 : 1e-3});
  }
  return light;
}

}  // namespace whimbrel
