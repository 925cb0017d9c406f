// Trees, bushes, weeds and rocks.

#include <algorithm>
#include <cmath>

#include "whimbrel/world/generate/things.h"

namespace whimbrel {
namespace {

const Point kUp = Point::UnitZ();

Point outwards(float angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad), 0}; }

// A card is solid all over, so it is kept small: otherwise a vehicle would hit thin air.
constexpr float kLargestCardM = 1;

class Grower {
 public:
  Grower(Designer& designer, Assembly& model, Pattern foliage, const Colour& colour, float height_m)
      : designer_(designer),
        height_m_(height_m),
        wood_(model.add(designer.tiled(
            Pattern::kBark,
            designer.vary(designer.chance(0.12) ? srgb(195, 190, 180) : srgb(98, 80, 62), 0.5)))),
        leaves_(model.add(designer.card(foliage, colour))),
        core_(model.add(designer.tiled(Pattern::kHedge, 0.6F * colour))) {}

  // A crown of lobes, each on a limb of its own, within an ellipsoid that reaches the top.
  void grow_crown(float crown_base_m, float radius_m, int lobes) {
    const Point radii(radius_m, radius_m, (height_m_ - crown_base_m) / 2);
    const Point centre = (crown_base_m + radii.z()) * kUp;
    add_limb(-0.4F * kUp, centre + 0.4F * radii.z() * kUp, girth_m_, 7);
    for (int i = 0; i < lobes; ++i) {
      const float size = designer_.between(0.38, 0.58);
      const float level = 1 - 1.8F * i / lobes;
      const Point way =
          std::sqrt(1 - level * level) * outwards(2.4F * i + designer_.between(0, 0.8)) + level * kUp;
      const Point middle = centre + (1 - size) * designer_.between(0.95, 1.15) * way.cwiseProduct(radii);
      const Point fork = std::max(0.8F * crown_base_m, middle.z() - 1.2F * radius_m) * kUp;
      if (i > 0) add_limb(fork, middle, 0.45F * girth_m_, 4);
      add_lobe(middle, size * Point(radius_m, radius_m, std::min(radii.z(), 1.8F * radius_m)));
    }
  }

  void grow_conifer() {
    const float base = height_m_ * designer_.between(0.06, 0.35);
    const float radius = height_m_ * designer_.between(0.15, 0.27);
    add_limb(-0.4F * kUp, height_m_ * kUp, 0.8F * girth_m_, 7);
    const float card = std::min(kLargestCardM, 0.16F * height_m_);
    const int boughs =
        static_cast<int>(std::min(420.0F, (3 + 4 * density_) * radius * (height_m_ - base) / (card * card)));
    for (int i = 0; i < boughs; ++i) {
      const float down = std::sqrt((i + 0.5F) / boughs);
      const Point out = outwards(2.4F * i + designer_.between(0, 1));
      const Point way = (out - designer_.between(0.1, 0.9) * kUp).normalized();
      const Point side = (out.cross(kUp) + designer_.between(-0.9, 0.9) * kUp).normalized();
      const float reach = std::max(0.0F, radius * down * designer_.between(0.6, 1.1) - 0.6F * card);
      const Point root = (height_m_ - 0.2F * card - down * (height_m_ - base - card / 2)) * kUp + reach * out;
      add_card(leaves_, root - card / 2 * side, card * side, card * way);
    }
    if (density_ > 0.3F)
      add_cylinder(core_, (base + card / 2) * kUp, 0.93F * height_m_ * kUp, 0.55F * radius, 0, 7);
  }

  void grow_palm() {
    const Point lean = designer_.between(0, 0.2) * height_m_ * outwards(designer_.between(0, 6.3));
    const auto trunk = [&](float share) -> Point {
      return share * share * lean + (share * (height_m_ - 0.6F) - 0.4F) * kUp;
    };
    for (int i = 0; i < 4; ++i) {
      add_cylinder(wood_, trunk(i / 4.0F), trunk((i + 1.05F) / 4), 0.22F - 0.02F * i, 0.2F - 0.02F * i, 7,
                   false);
    }
    for (int frond = designer_.integer(14, 24); frond > 0; --frond) {
      const Point out = outwards(2.4F * frond);
      const Point side = 0.9F * (out.cross(kUp) + designer_.between(-0.5, 0.5) * kUp).normalized();
      Point at = trunk(1);
      float slope = designer_.between(-0.2, 1.2);
      for (int piece = 0; piece < 3; ++piece, slope -= 0.55F) {
        const Point way = std::cos(slope) * out + std::sin(slope) * kUp;
        add_card(leaves_, at - side / 2, side, way, {0, (2 - piece) / 3.0F}, {1, (3 - piece) / 3.0F});
        at += way;
      }
    }
  }

  void grow_bare() { add_branch(-0.4F * kUp, kUp, 0.36F * height_m_, girth_m_, 4); }

 private:
  void add_limb(const Point& from, const Point& to, float radius_m, int sides) {
    add_cylinder(wood_, from, to, radius_m, 0.3F * radius_m, sides, false);
  }

  void add_lobe(const Point& middle, const Point& radii) {
    const float card = std::clamp(0.8F * radii.x(), 0.4F, kLargestCardM);
    const float area = 4.2F * radii.x() * (radii.x() + 2 * radii.z());
    for (int i = static_cast<int>(std::min(70.0F, (0.6F + density_) * area / (card * card))); i > 0; --i) {
      const Point out = designer_.any_direction();
      const Point facing = (out + 0.8F * designer_.any_direction()).normalized();
      const Point across = card * facing.cross(designer_.any_direction()).normalized();
      const Point up = facing.cross(across);
      const Point at = middle + designer_.between(0.65, 1) * out.cwiseProduct(radii);
      add_card(leaves_, at - (across + up) / 2, across, up);
    }
    // An opaque heart hides the far leaves, which makes a dense tree cheaper to draw than a sparse one.
    if (density_ > 0.45F) add_ellipsoid(core_, middle, 0.66F * radii, 6);
  }

  void add_branch(const Point& from, const Point& way, float length_m, float radius_m, int order) {
    const Point to = from + length_m * way;
    add_cylinder(wood_, from, to, radius_m, 0.65F * radius_m, order > 2 ? 6 : 3, false);
    if (order < 2) {
      const Point across = kLargestCardM * way.cross(designer_.any_direction()).normalized();
      add_card(leaves_, to - across / 2, across, kLargestCardM * way);
    }
    for (int i = order > 0 ? designer_.integer(2, 3) + order / 4 : 0; i > 0; --i) {
      const Point turned = (way + 0.75F * designer_.any_direction() + 0.15F * kUp).normalized();
      add_branch(to, turned, length_m * designer_.between(0.55, 0.8), 0.58F * radius_m, order - 1);
    }
  }

  Designer& designer_;
  float height_m_;
  Mesh& wood_;
  Mesh& leaves_;
  Mesh& core_;
  float density_ = designer_.between(0, 1);
  float girth_m_ = height_m_ * designer_.between(0.018, 0.038);
};

}  // namespace

Object design_tree(Designer& designer, Species species, float height_m) {
  constexpr std::array kNames = {"broadleaf tree", "conifer", "poplar", "palm", "bare tree", "bush"};
  constexpr std::array kFoliage = {Pattern::kLeaves, Pattern::kNeedles, Pattern::kLeaves,
                                   Pattern::kFrond,  Pattern::kTwigs,   Pattern::kLeaves};
  const auto index = static_cast<size_t>(species);
  const Colour colour = species == Species::kBare
                            ? designer.vary(srgb(92, 76, 62), 0.4)
                            : designer.leaf_colour(species == Species::kConifer || species == Species::kPalm);
  Assembly model;
  Grower grower(designer, model, kFoliage.at(index), colour, height_m);
  const float shape = designer.between(0, 1);
  switch (species) {
    case Species::kBroadleaf:
      grower.grow_crown(height_m * designer.between(0.18, 0.42),
                        std::min(5.5F, height_m * (0.3F + 0.45F * shape)), 11);
      break;
    case Species::kPoplar:
      grower.grow_crown(0.1F * height_m, height_m * (0.12F + 0.06F * shape), 10);
      break;
    case Species::kBush:
      grower.grow_crown(-0.2F * height_m, height_m * (0.5F + 0.4F * shape), 4);
      break;
    case Species::kConifer:
      grower.grow_conifer();
      break;
    case Species::kPalm:
      grower.grow_palm();
      break;
    case Species::kBare:
      grower.grow_bare();
      break;
  }
  return model.finish(kNames.at(index), Kind::kTree);
}

Object design_weeds(Designer& designer) {
  Assembly model;
  Mesh& blades = model.add(designer.card(Pattern::kBlades, 1.4F * designer.leaf_colour(false)));
  for (int i = 0; i < 6; ++i) {
    const Point across = 0.6F * outwards(1.1F * i);
    const Point foot = designer.between(0, 0.8) * outwards(2.4F * i) - 0.03F * kUp;
    add_card(blades, foot - across / 2, across, designer.between(0.2, 0.45) * kUp);
  }
  return model.finish("weeds", Kind::kOther);
}

Object design_rock(Designer& designer, float size_m) {
  Assembly model;
  Mesh& rock = model.add(designer.tiled(Pattern::kRock, designer.vary(srgb(140, 132, 122), 0.6)));
  const Point radii = size_m * Point{0.6F, designer.between(0.35, 0.6), designer.between(0.3, 0.7)};
  add_ellipsoid(rock, 0.3F * radii.z() * kUp, radii, 10);
  const Point wave = 9 / size_m * designer.any_direction();
  const Point ripple = 17 / size_m * designer.any_direction();
  for (Point& p : rock.positions) p *= 1 + 0.13F * std::sin(wave.dot(p)) + 0.09F * std::sin(ripple.dot(p));
  rock.normals.clear();
  return model.finish("rock", Kind::kOther);
}

}  // namespace whimbrel
