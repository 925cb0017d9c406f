#include <algorithm>
#include <cmath>

#include "whimbrel/world/generate/things.h"

namespace whimbrel {
namespace {

const Point kUp = Point::UnitZ();

// One wall, as seen from outside.
struct Face {
  Point bottom_left;
  Point along;
  float length_m;
  float height_m;

  Point at(float across_m, float up_m, float out_m) const {
    return bottom_left + across_m * along + up_m * kUp + out_m * along.cross(kUp);
  }

  // A picture fixed to the wall.
  void add_panel(Mesh& mesh, float across_m, float up_m, float width_m, float tall_m) const {
    add_card(mesh, at(across_m, up_m, 0.05F), width_m * along, tall_m * kUp);
  }

  void add_ledge(Mesh& mesh, float across_m, float up_m, float width_m, float tall_m, float out_m) const {
    const Point a = at(across_m, up_m, 0);
    const Point b = at(across_m + width_m, up_m + tall_m, out_m);
    add_box(mesh, a.cwiseMin(b), a.cwiseMax(b));
  }
};

// Dresses every wall of one building in the same style.
class Mason {
 public:
  Mason(Designer& designer, Assembly& model, bool industrial, bool tall, bool boxy)
      : designer_(designer),
        model_(model),
        industrial_(industrial),
        glass_(tall && !industrial && designer.chance(0.17)),
        blank_share_(designer.chance(0.12) ? 1 : (industrial ? 0.5 : 0.14)),
        balconies_(tall && !boxy && designer.chance(0.2)),
        shops_(tall && designer.chance(0.4)),
        walls_(model.add(glass_ ? designer.glowing(designer.tiled(Pattern::kFacade, designer.grey(0.7, 1)))
                                : designer.wall())),
        trim_(model.add(designer.tiled(Pattern::kPlaster, designer.vary(designer.grey(0.1, 0.8), 0.3)))),
        doors_(model.add(industrial ? designer.card(Pattern::kCorrugated, designer.paint_colour())
                                    : designer.card(Pattern::kDoor))),
        signs_(model.add(designer.card(Pattern::kPoster, designer.grey(0.6, 0.9)))),
        windows_(designer.card(Pattern::kWindows, designer.grey(0.7, 1))),
        dark_windows_(model.add(windows_)),
        lit_windows_(model.add(designer.glowing(windows_))),
        covering_(designer.roof()) {}

  void add_wing(const Point& base, const Point& size, Roof roof) {
    const float pitched = size.y() * designer_.between(0.18, roof == Roof::kShed ? 0.25 : 0.48);
    const float flat = designer_.chance(0.4) ? designer_.between(0.2, 0.9) : designer_.between(1, 2.6);
    const float rise = std::min(roof == Roof::kFlat ? flat : pitched, size.z() * (industrial_ ? 0.5F : 0.4F));
    const Point half(size.x() / 2, size.y() / 2, 0);
    const Block block{base - half, base + half + (size.z() - rise) * kUp};
    const auto& [low, high] = block;
    const float height = size.z() - rise;
    add_face({low, {1, 0, 0}, size.x(), height}, true);
    add_face({{high.x(), low.y(), low.z()}, {0, 1, 0}, size.y(), height}, industrial_);
    add_face({{high.x(), high.y(), low.z()}, {-1, 0, 0}, size.x(), height}, designer_.chance(0.5));
    add_face({{low.x(), high.y(), low.z()}, {0, -1, 0}, size.y(), height}, false);
    add_roof(designer_, model_, glass_ ? trim_ : walls_, covering_, block, roof, rise);
  }

 private:
  void add_window(const Face& face, float across_m, float up_m, float width_m, float tall_m) {
    const Eigen::Vector2f cell{designer_.integer(1, kWindowsPerSide), designer_.integer(1, kWindowsPerSide)};
    add_card(designer_.chance(lit_share_) ? lit_windows_ : dark_windows_, face.at(across_m, up_m, 0.03F),
             width_m * face.along, tall_m * kUp, (cell.array() - 0.99F) / kWindowsPerSide,
             (cell.array() - 0.01F) / kWindowsPerSide);
  }

  void add_face(const Face& face, bool entrance) {
    const float length = face.length_m;
    const float height = face.height_m;
    add_polygon(walls_,
                {face.at(0, 0, 0), face.at(length, 0, 0), face.at(length, height, 0), face.at(0, height, 0)});
    if (glass_ || height < 2.2F || length < 2) return;
    if (plinth_m_ > 0) face.add_ledge(trim_, 0, 0, length, plinth_m_, 0.025F);
    if (industrial_ && entrance) face.add_panel(doors_, 0.2F * length, 0, 0.6F * length, 0.85F * height);
    if ((industrial_ && entrance) || designer_.chance(blank_share_)) {
      if (designer_.chance(0.15))
        face.add_panel(signs_, 0.3F * length, 0.35F * height, 0.4F * length, 0.4F * height);
      return;
    }
    const int storeys = std::max(1, static_cast<int>(height / storey_m_));
    const int bays = std::max(1, static_cast<int>(length / bay_m_));
    const float storey = std::min(height / storeys, 3.8F);
    const float bay = length / bays;
    const float width = bay * glazed_share_;
    const int door = entrance ? designer_.integer(0, bays - 1) : -1;
    for (int floor = 0; floor < storeys; ++floor) {
      const float z = floor * storey;
      if (banded_ && floor > 0) face.add_ledge(trim_, 0, z - 0.1F, length, 0.25F, 0.12F);
      for (int i = 0; i < bays; ++i) {
        const float middle = (i + 0.5F) * bay;
        if (floor == 0 && i == door) {
          face.add_panel(doors_, middle - 0.55F, 0, 1.1F, 2.15F);
        } else if (floor == 0 && shops_ && entrance) {
          add_window(face, middle - 0.45F * bay, 0.4F, 0.9F * bay, 1.9F);
          face.add_panel(signs_, middle - bay / 2, 2.35F, bay, 0.55F);
        } else {
          add_window(face, middle - width / 2, z + 0.3F * storey, width, window_share_ * storey);
          if (balconies_ && entrance && floor > 0 && i % 2 == 0) {
            face.add_ledge(trim_, middle - 0.45F * bay, z, 0.9F * bay, 1, 1);
          }
        }
      }
    }
    for (int i = 0; pilasters_ && i <= bays; ++i) {
      face.add_ledge(trim_, i * (length - 0.35F) / bays, 0, 0.35F, height, 0.15F);
    }
  }

  Designer& designer_;
  Assembly& model_;
  bool industrial_;
  bool glass_;
  double blank_share_;
  bool balconies_;
  bool shops_;
  Mesh& walls_;
  Mesh& trim_;
  Mesh& doors_;
  Mesh& signs_;
  Surface windows_;
  Mesh& dark_windows_;
  Mesh& lit_windows_;
  Surface covering_;
  float storey_m_ = designer_.between(2.6, 3.3);
  float bay_m_ = designer_.between(2.1, 3.8);
  float glazed_share_ = designer_.chance(0.15) ? 0.98F : designer_.between(0.33, 0.68);
  float window_share_ = designer_.between(0.38, 0.58);
  float plinth_m_ = designer_.chance(0.4) ? designer_.between(0.3, 0.8) : 0;
  double lit_share_ = designer_.uniform(0, 0.65);
  bool banded_ = designer_.chance(0.25);
  bool pilasters_ = designer_.chance(0.12);
};

}  // namespace

Object design_building(Designer& designer, const Point& size, Roof roof, bool boxy) {
  Assembly model;
  const bool low = size.z() < 11;
  const bool industrial = roof == Roof::kBarrel || (low && size.y() > 12 && designer.chance(0.5));
  Mason mason(designer, model, industrial, size.z() > 9, boxy);
  if (boxy || roof == Roof::kBarrel || size.x() < 8 || size.z() < 5.5F || designer.chance(0.6)) {
    mason.add_wing(Point::Zero(), size, roof);
  } else {
    const float share = designer.between(0.5, 0.72);
    const Point wing{(1 - share) * size.x(), size.y() * designer.between(0.55, 0.95),
                     std::max(3.5F, size.z() * designer.between(0.4, 0.8))};
    mason.add_wing({-wing.x() / 2, 0, 0}, {share * size.x(), size.y(), size.z()}, roof);
    mason.add_wing({share * size.x() / 2, (size.y() - wing.y()) / 2, 0}, wing,
                   designer.chance(0.6) ? roof : Roof::kFlat);
  }
  return model.finish(roof == Roof::kBarrel ? "hangar" : "building", Kind::kBuilding);
}

Object design_far_building(Designer& designer, const Point& size) {
  Assembly model;
  Surface facade = designer.tiled(Pattern::kFacade, designer.vary(Colour::Ones(), 0.5));
  facade.material.glow = 0.3F * designer.glowing(facade).material.glow;
  add_block(model.add(facade), Point::Zero(), size);
  add_block(model.add(designer.plain(designer.grey(0.1, 0.4))), size.z() * kUp, {size.x(), size.y(), 0.5F});
  return model.finish("far building", Kind::kBuilding);
}

}  // namespace whimbrel
