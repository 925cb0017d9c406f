// Walls, fences, poles, signs, masts, tanks and containers.

#include <cmath>

#include "whimbrel/world/generate/things.h"

namespace whimbrel {
namespace {

const Point kFoot = Point::Zero();

Surface metal(Designer& designer) {
  return designer.chance(0.7) ? designer.plain(designer.vary(designer.grey(0.02, 0.55), 0.2))
                              : designer.painted();
}

}  // namespace

Object design_wall(Designer& designer, float length_m, float height_m) {
  Assembly model;
  const float thickness = designer.between(0.15, 0.4);
  Mesh& wall = model.add(designer.wall());
  const float coping = designer.chance(0.5) ? std::min(0.1F, height_m / 4) : 0;
  add_block(wall, kFoot, {length_m, thickness, height_m - coping});
  if (coping > 0) {
    add_block(model.add(designer.floor()), {0, 0, height_m - coping}, {length_m, thickness + 0.1F, coping});
  }
  const int piers = designer.chance(0.35) ? static_cast<int>(length_m / designer.between(2.5, 5)) : 0;
  for (int i = 0; i < piers; ++i) {
    add_block(wall, {length_m * ((i + 0.5F) / piers - 0.5F), 0, 0},
              {0.4F, thickness + 0.2F, 0.97F * height_m});
  }
  return model.finish("wall", Kind::kWall);
}

Object design_boundary(Designer& designer, float length_m) {
  const float height = designer.between(0.8, 2.2);
  const int form = designer.integer(0, 4);
  if (form == 0) return design_wall(designer, length_m, height);
  Assembly model;
  const Point end(-length_m / 2, 0, 0);
  if (form == 1) {
    const Colour green = designer.leaf_colour(designer.chance(0.5));
    add_block(model.add(designer.tiled(Pattern::kHedge, green)), kFoot, {length_m, 0.8F, height});
    Mesh& sprigs = model.add(designer.card(Pattern::kLeaves, green));
    for (int i = 0; i < 2 * length_m; ++i) {
      const Point root =
          end + Point{0.5F * i, designer.between(-0.4, 0.4), height - designer.between(0.3, 0.5)};
      add_card(sprigs, root, {0.6F, designer.between(-0.3, 0.3), 0}, {0, designer.between(-0.3, 0.3), 0.6F});
    }
    return model.finish("hedge", Kind::kWall);
  }
  Mesh& frame = model.add(form == 2 ? metal(designer) : designer.wood());
  const int spans = static_cast<int>(std::ceil(length_m / 2.8F));
  for (int i = 0; i <= spans; ++i)
    add_block(frame, end + Point(i * length_m / spans, 0, 0), {0.09F, 0.09F, height});
  if (form == 2) {
    add_card(model.add(designer.card(Pattern::kRailings, designer.grey(0.02, 0.8))), end, {length_m, 0, 0},
             {0, 0, height}, {0, 0}, {length_m / 1.5F, 1});
  } else if (form == 3) {
    add_block(frame, {0, 0, 0.05F}, {length_m, 0.04F, height - 0.1F});
  } else {
    for (const float share : {0.3F, 0.6F, 0.9F})
      add_block(frame, {0, 0, share * height}, {length_m, 0.04F, 0.1F});
  }
  return model.finish("fence", Kind::kWall);
}

Object design_pole(Designer& designer, float height_m, float radius_m) {
  Assembly model;
  add_post(model.add(designer.chance(0.3) ? designer.wood() : metal(designer)), kFoot, height_m, radius_m, 8);
  return model.finish("pole", Kind::kPole);
}

Object design_lamp_post(Designer& designer, float height_m) {
  Assembly model;
  Mesh& post = model.add(metal(designer));
  const float arm = designer.chance(0.65) ? designer.between(0.8, 1.8) : 0;
  const Point knee(0, 0, height_m - 0.4F);
  add_cylinder(post, kFoot, knee, designer.between(0.07, 0.12), 0.05F, 6, false);
  if (arm > 0) add_cylinder(post, knee, {arm, 0, height_m - 0.08F}, 0.045F, 0.04F, 4, false);
  const Point size = arm > 0 ? Point(0.7F, 0.3F, 0.16F) : Point(0.35F, 0.35F, 0.4F);
  // A texture that is all glass, so that the whole lantern shines.
  static const auto kGlass =
      std::make_shared<const Texture>(cv::Mat(1, 1, CV_8UC4, cv::Scalar(220, 220, 210, 90)));
  Surface lantern = designer.glowing({{.colour = Colour::Ones(), .albedo = kGlass}});
  lantern.material.glow *= 5;
  add_block(model.add(lantern), {arm, 0, height_m - size.z()}, size);
  return model.finish("lamp post", Kind::kPole);
}

Object design_sign(Designer& designer) {
  Assembly model;
  const bool hoarding = designer.chance(0.25);
  const float width = hoarding ? designer.between(2.5, 6) : designer.between(0.45, 1);
  const float tall = width * (hoarding ? 0.5F : designer.between(0.6, 1.3));
  const float base = designer.between(1.2, hoarding ? 4.5 : 2.4);
  Mesh& posts = model.add(metal(designer));
  add_post(posts, {hoarding ? -0.35F * width : 0, 0, 0}, base + tall, hoarding ? 0.1F : 0.035F);
  if (hoarding) add_post(posts, {0.35F * width, 0, 0}, base + tall, 0.1F);
  add_card(model.add(designer.card(Pattern::kPoster)), {-width / 2, hoarding ? -0.11F : -0.04F, base},
           {width, 0, 0}, {0, 0, tall});
  return model.finish("sign", Kind::kPole);
}

Object design_mast(Designer& designer, float height_m) {
  Assembly model;
  Mesh& steel = model.add(metal(designer));
  if (designer.chance(0.55)) {  // A telegraph pole.
    add_cylinder(steel, kFoot, {0, 0, height_m}, 0.17F, 0.09F, 7);
    for (const float drop : {0.4F, 1.1F}) add_block(steel, {0, 0, height_m - drop}, {1.8F, 0.1F, 0.1F});
    return model.finish("mast", Kind::kPole);
  }
  constexpr int kLevels = 6;
  const auto joint = [&](int leg, int level) {
    const float spread = height_m * (0.08F - 0.011F * level);
    return Point(spread * std::cos(leg * 2 * kPi / 3), spread * std::sin(leg * 2 * kPi / 3),
                 level * height_m / kLevels);
  };
  for (int leg = 0; leg < 3; ++leg) {
    add_cylinder(steel, joint(leg, 0), joint(leg, kLevels), 0.08F, 0.06F, 4, false);
    for (int level = 0; level < kLevels; ++level) {
      add_cylinder(steel, joint(leg, level), joint(leg + 1, level + 1), 0.04F, 0.04F, 3, false);
    }
  }
  add_post(steel, {0, 0, height_m - 1.5F}, 1.5F, 0.45F);
  return model.finish("lattice mast", Kind::kPole);
}

Object design_tank(Designer& designer) {
  Assembly model;
  const float radius = designer.between(1.2, 4);
  const float height = designer.between(3, 11);
  Mesh& shell = model.add(designer.wall());
  add_post(shell, kFoot, height, radius, 16);
  add_cylinder(model.add(metal(designer)), {0, 0, height}, {0, 0, height + 0.35F * radius}, radius + 0.1F, 0,
               16);
  return model.finish("tank", Kind::kBuilding);
}

Object design_container(Designer& designer) {
  Assembly model;
  const float length = designer.chance(0.6) ? 6.06F : 12.19F;
  for (int level = designer.chance(0.3) ? 1 : 0; level >= 0; --level) {
    add_block(model.add(designer.tiled(Pattern::kCorrugated, designer.paint_colour())), {0, 0, 2.59F * level},
              {length, 2.44F, 2.59F});
  }
  return model.finish("container", Kind::kOther);
}

}  // namespace whimbrel
