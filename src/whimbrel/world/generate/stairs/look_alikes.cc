// Rows of parallel edges that are not stairs.

#include "whimbrel/world/generate/stairs/works.h"

namespace whimbrel::stairway {
namespace {

Surface any_finish(Designer& designer) { return designer.chance(0.4) ? designer.wood() : designer.painted(); }

// Equal boards, one above the other.
void add_boards(Mesh& mesh, const Point& size, float from_m, float to_m, float pitch_m,
                float wall_gap_m = 0) {
  for (int i = 0; from_m + i * pitch_m <= to_m; ++i)
    add_block(mesh, {0, -wall_gap_m - size.y() / 2, from_m + i * pitch_m}, size);
}

void add_uprights(Mesh& mesh, float width_m, float depth_m, float height_m) {
  for (const float side : {-0.5F, 0.5F})
    add_block(mesh, {side * width_m, -depth_m / 2, 0}, {0.03F, depth_m, height_m});
}

Object design_shelves(Designer& designer) {
  const Point size{designer.between(0.7, 2.4), designer.between(0.22, 0.5), designer.between(1.1, 2.15)};
  const float pitch_m = designer.between(0.18, 0.42);
  Assembly model;
  Mesh& boards = model.add(any_finish(designer));
  add_boards(boards, {size.x(), size.y(), designer.between(0.02, 0.05)}, 0.08F, size.z(), pitch_m);
  if (designer.chance(0.75)) add_uprights(boards, size.x(), size.y() + 0.005F, size.z());
  if (designer.chance(0.5))
    add_block(model.add(any_finish(designer)), {0, -0.01F, 0}, {size.x(), 0.02F, size.z()});
  if (designer.chance(0.5)) {
    add_card(model.add(designer.card(Pattern::kGoods)), {-size.x() / 2, -0.6F * size.y(), 0.1F},
             {size.x(), 0, 0}, {0, 0, size.z() - pitch_m});
  }
  return model.finish("shelves", Kind::kOther);
}

// A blind before a window, a louvred vent or a roller door.
Object design_slats(Designer& designer) {
  const bool blind = designer.chance(0.6);
  const float width_m = designer.between(0.8, 2.4);
  const float bottom_m = blind ? designer.between(0.6, 1.1) : 0.02F;
  const float pitch_m = designer.log_uniform(0.05, 0.22);
  Assembly model;
  add_card(model.add(designer.plain(blind ? designer.grey(0.3, 0.9) : designer.grey(0.01, 0.2))),
           {-width_m / 2, -0.01F, bottom_m}, {width_m, 0, 0}, {0, 0, 2.1F - bottom_m});
  add_boards(model.add(any_finish(designer)), {width_m, 0.03F, pitch_m * designer.between(0.4, 0.9)},
             bottom_m, 2.1F - pitch_m, pitch_m, 0.02F);
  return model.finish(blind ? "blind" : "shutter", Kind::kOther);
}

Object design_radiator(Designer& designer) {
  const float width_m = designer.between(0.5, 1.6);
  const float pitch_m = designer.between(0.05, 0.12);
  Assembly model;
  Mesh& mesh = model.add(designer.plain(designer.grey(0.4, 0.9), 0.1F));
  if (designer.chance(0.5)) {
    add_boards(mesh, {width_m, 0.04F, 0.6F * pitch_m}, 0.2F, designer.between(0.7, 1.7), pitch_m, 0.02F);
  } else {
    for (int i = 0; i * pitch_m < width_m; ++i)
      add_block(mesh, {i * pitch_m - width_m / 2, -0.07F, 0.15F}, {0.6F * pitch_m, 0.1F, 0.65F});
  }
  return model.finish("radiator", Kind::kOther);
}

Object design_wall_bars(Designer& designer) {
  const Point size{designer.between(0.4, 1.1), 0.12F, designer.between(1.6, 2.15)};
  Assembly model;
  Mesh& mesh = model.add(any_finish(designer));
  add_uprights(mesh, size.x(), size.y(), size.z());
  add_boards(mesh, {size.x(), 0.035F, 0.035F}, 0.2F, size.z() - 0.05F, designer.between(0.14, 0.3), 0.06F);
  return model.finish("ladder", Kind::kOther);
}

// Drawers, or a stack of pallets.
Object design_stack(Designer& designer) {
  const Point size{designer.between(0.6, 1.5), designer.between(0.4, 0.9), designer.between(0.7, 1.6)};
  const float pitch_m = designer.between(0.13, 0.28);
  Assembly model;
  add_block(model.add(designer.plain(designer.grey(0.01, 0.1))), {0, -size.y() / 2, 0},
            size - Point(0.06F, 0.06F, pitch_m));
  add_boards(model.add(any_finish(designer)), {size.x(), size.y(), pitch_m * designer.between(0.3, 0.93)},
             0.03F, size.z(), pitch_m);
  return model.finish("drawers", Kind::kOther);
}

}  // namespace

Object design_look_alike(Designer& designer) {
  constexpr std::array kDesigns = {design_shelves,  design_shelves,   design_slats, design_slats,
                                   design_radiator, design_wall_bars, design_stack};
  return designer.pick(kDesigns)(designer);
}

Object design_stripes(Designer& designer, const Spot& size_m) {
  const float pitch_m = designer.log_uniform(0.15, 0.9);
  const float painted_m = pitch_m * designer.between(0.2, 0.6);
  Assembly model;
  Mesh& mesh =
      model.add(designer.chance(0.5) ? designer.plain(designer.grey(0.02, 0.85)) : any_finish(designer));
  for (int i = 0; i * pitch_m < size_m.x(); ++i)
    add_card(mesh, {i * pitch_m - size_m.x() / 2, -size_m.y() / 2, 0.004F}, {painted_m, 0, 0},
             {0, size_m.y(), 0});
  return model.finish("stripes", Kind::kGround);
}

}  // namespace whimbrel::stairway
