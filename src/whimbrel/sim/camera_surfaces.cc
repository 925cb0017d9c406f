// Finds the normal and the colours at each pixel, from the face that it sees.

#include <bit>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_surfaces.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/camera_texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

// What a mesh's corners say about each pixel.
struct Interpolated {
  Triple normal_O{all(0), all(0), all(1)};
  Floats u = all(0), v = all(0);
  Floats uv_area = all(0);  // That the pixel covers, over the depth cubed.
  Floats overlay_share = all(0);

  HWY_INLINE void add(const Tile::Face& face, const Triple& weights, Mask mine) {
    const Mesh& mesh = *face.part->triangles->mesh;
    const auto [a, b, c] = mesh.triangles[face.triangle];
    Triple normal = triple(face.normal_O);
    if (!mesh.normals.empty()) {
      const Triple smooth = triple(mesh.normals[a]) * weights.x + triple(mesh.normals[b]) * weights.y +
                            triple(mesh.normals[c]) * weights.z;
      normal = smooth * hn::CopySignToAbs(all(1), dot(smooth, normal));
    }
    normal_O = choose(mine, normal, normal_O);
    if (!mesh.uvs.empty()) {
      const Eigen::Vector2f& first = mesh.uvs[a];
      const Eigen::Vector2f to_b = mesh.uvs[b] - first;
      const Eigen::Vector2f to_c = mesh.uvs[c] - first;
      u = hn::IfThenElse(mine, all(first.x()) + weights.y * all(to_b.x()) + weights.z * all(to_c.x()), u);
      v = hn::IfThenElse(mine, all(first.y()) + weights.y * all(to_b.y()) + weights.z * all(to_c.y()), v);
      uv_area =
          hn::IfThenElse(mine, all((to_b.x() * to_c.y() - to_b.y() * to_c.x()) * face.per_pixel), uv_area);
    }
    if (const std::vector<float>& shares = mesh.overlay_shares; !shares.empty()) {
      overlay_share =
          hn::IfThenElse(mine, dot(weights, {all(shares[a]), all(shares[b]), all(shares[c])}), overlay_share);
    }
  }
};

// What a part's place and material make of that.
struct Painted {
  Triple normal_W{all(0), all(0), all(1)};
  Triple albedo{all(0), all(0), all(0)};
  Triple glow = albedo;
  Floats gloss = all(0);
  Ints object = hn::Set(kInts, -1);

  HWY_INLINE void add(const SceneTree::Part& part, const Interpolated& point, Mask mine) {
    const Material& material = part.triangles->mesh->material;
    Triple colour = triple(material.colour);
    Floats glass = all(0);
    if (material.albedo || material.overlay) {
      const Words texel = texel_of(material, point, mine);
      colour = colour * to_linear(rgb_of(texel));
      if (!material.cut_out) glass = all(1) - byte_of(texel, 3);
    }
    if (material.stain) {
      const Floats scale = all(material.stain_scale);
      const Words stain =
          sample(*material.stain, scale * point.u, scale * point.v, scale * scale * point.uv_area, mine);
      colour = colour * rgb_of(stain) * all(255.0 / 128);
    }
    normal_W = choose(mine, times(part.from_world.transpose(), point.normal_O), normal_W);
    albedo = choose(mine, colour, albedo);
    glow = choose(mine, triple(material.glow) * glass, glow);
    gloss = hn::IfThenElse(mine, hn::Max(all(material.gloss), glass * all(0.45)), gloss);
    object = hn::IfThenElse(hn::RebindMask(kInts, mine), hn::Set(kInts, part.object), object);
  }

  HWY_INLINE static Words texel_of(const Material& material, const Interpolated& point, Mask mine) {
    const Words under =
        material.albedo ? sample(*material.albedo, point.u, point.v, point.uv_area, mine) : word(~0U);
    const Mask overlaid = hn::And(mine, point.overlay_share > all(0));
    if (!material.overlay || hn::AllFalse(kFloats, overlaid)) return under;
    // The overlay shows where its share exceeds its own alpha, which so frays its edge.
    const Words over = sample(*material.overlay, point.u, point.v, point.uv_area, overlaid);
    const Floats share = saturate(point.overlay_share * all(4) - byte_of(over, 3) * all(765.0 / 256));
    const Words mixed =
        blend(under, over, hn::BitCast(kWords, hn::ConvertInRangeTo(kInts, share * all(256))));
    return hn::IfThenElse(hn::RebindMask(kWords, overlaid), hn::Or(mixed, word(0xff000000)), under);
  }
};

// Neighbours mostly see one face, or at least one part, so the lanes take each of those in turn.
HWY_INLINE void find_lanes(const std::vector<Tile::Face>& faces, const Tile::Sight& sight, int at,
                           Tile::Surface& surface) {
  const Ints indices = hn::Load(kInts, &sight.face[at]);
  const Mask seen = hn::RebindMask(kFloats, indices >= hn::Zero(kInts));
  if (hn::AllFalse(kFloats, seen)) {
    store(all(kInfinity), &surface.depth_m[at]);
    hn::Store(indices, kInts, &surface.object[at]);
    return;
  }
  const Floats depth = hn::IfThenElse(seen, all(1) / load(&sight.nearness[at]), all(kInfinity));
  const Floats second = load(&sight.weights[0][at]);
  const Floats third = load(&sight.weights[1][at]);
  const auto face_of = [&](uint32_t lanes) { return sight.face[at + std::countr_zero(lanes)]; };
  const SceneTree::Part* any_part = faces.front().part;
  Interpolated point{};
  Ints parts = hn::Set(kInts, std::numeric_limits<int32_t>::min());
  for (uint32_t left = bits_of(seen); left != 0;) {
    const int index = face_of(left);
    const auto mine = indices == hn::Set(kInts, index);
    point.add(faces[index], {all(1) - second - third, second, third}, hn::RebindMask(kFloats, mine));
    parts = hn::IfThenElse(mine, hn::Set(kInts, static_cast<int>(faces[index].part - any_part)), parts);
    left &= ~bits_of(hn::RebindMask(kFloats, mine));
  }
  point.uv_area = point.uv_area * depth * depth * depth;
  Painted painted{};
  for (uint32_t left = bits_of(seen); left != 0;) {
    const SceneTree::Part* part = faces[face_of(left)].part;
    const Mask mine = hn::RebindMask(kFloats, parts == hn::Set(kInts, static_cast<int>(part - any_part)));
    painted.add(*part, point, mine);
    left &= ~bits_of(mine);
  }
  const Floats length = hn::Sqrt(dot(painted.normal_W, painted.normal_W) + all(1e-36));
  store(depth, &surface.depth_m[at]);
  hn::Store(painted.object, kInts, &surface.object[at]);
  store(painted.normal_W * (all(1) / length), surface.normal_W, at);
  store(painted.albedo, surface.albedo, at);
  store(painted.glow, surface.glow, at);
  store(painted.gloss, &surface.gloss[at]);
  store(all(1), &surface.sunlit[at]);
}

void surfaces_on_lanes(Tile& tile) {
  for (int row = 0; row < tile.block_rows(); ++row) {
    for (int column = 0; column < tile.block_columns(); ++column) {
      for (int at = 0; at < 16; at += kLanes)
        find_lanes(tile.faces, tile.sights[row][column], at, tile.surfaces[row][column]);
    }
  }
}

}  // namespace
}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(surfaces_on_lanes);

void find_surfaces(Tile& tile) { HWY_DYNAMIC_DISPATCH(surfaces_on_lanes)(tile); }

}  // namespace whimbrel
#endif
