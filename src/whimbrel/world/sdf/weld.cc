#include "whimbrel/world/sdf/weld.h"

#include <assimp/mesh.h>

#include <algorithm>
#include <bit>
#include <span>

#include "whimbrel/core/error.h"
#include "whimbrel/core/random.h"

namespace whimbrel {
namespace {

constexpr uint32_t kNone = ~0U;

// Null if there are none, or any fails the test.
template <class Test>
const aiVector3D* if_all(const aiVector3D* vectors, size_t count, const Test& test) {
  return vectors != nullptr && std::all_of(vectors, vectors + count, test) ? vectors : nullptr;
}

bool is_finite(const aiVector3D& v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

// For each vertex, the first that has the same values in all of `arrays`.
std::vector<uint32_t> first_alike(const std::vector<const aiVector3D*>& arrays, uint32_t count) {
  std::vector<uint32_t> table(std::bit_ceil(size_t{count} + count / 4 + 1), kNone);
  std::vector<uint32_t> firsts(count);
  for (uint32_t i = 0; i < count; ++i) {
    uint64_t hash = 0;
    for (const aiVector3D* array : arrays) {
      const auto [x, y, z] = std::bit_cast<std::array<uint32_t, 3>>(array[i]);
      hash = Random::mix(Random::mix(hash + (uint64_t{x} << 32 | y)) + z);
    }
    firsts[i] = hash & (table.size() - 1);
  }
  // In a loop of their own, the table's cache misses overlap.
  for (uint32_t i = 0; i < count; ++i) {
    size_t slot = firsts[i];
    const auto differs = [&](const aiVector3D* array) { return array[i] != array[table[slot]]; };
    while (table[slot] != kNone && std::ranges::any_of(arrays, differs))
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == kNone) table[slot] = i;
    firsts[i] = table[slot];
  }
  return firsts;
}

}  // namespace

Mesh weld(const aiMesh& source, bool with_normals, const fs::path& file) {
  const uint32_t count = source.mNumVertices;
  if (!std::all_of(source.mVertices, source.mVertices + count, is_finite))
    throw InputError("the mesh {} has a vertex that is not finite; repair it or export it again",
                     file.string());
  const aiVector3D* normals =
      if_all(with_normals ? source.mNormals : nullptr, count,
             [](const aiVector3D& normal) { return std::isnormal(normal.SquareLength()); });
  const aiVector3D* uvs = if_all(source.mTextureCoords[0], count, is_finite);
  std::vector<const aiVector3D*> arrays = {source.mVertices, normals, uvs};
  std::erase(arrays, nullptr);

  Mesh mesh;
  std::vector<uint32_t> ids = first_alike(arrays, count);
  for (uint32_t i = 0; i < count; ++i) {
    if (ids[i] != i) {
      ids[i] = ids[ids[i]];
      continue;
    }
    ids[i] = mesh.positions.size();
    mesh.positions.emplace_back(&source.mVertices[i].x);
    if (normals != nullptr) mesh.normals.emplace_back(&normals[i].x);
    if (uvs != nullptr) mesh.uvs.emplace_back(&uvs[i].x);
  }
  mesh.triangles.reserve(source.mNumFaces);
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    if (*std::max_element(face.mIndices, face.mIndices + 3) >= count)
      throw InputError("the mesh {} has a face whose vertex is missing; export it again", file.string());
    mesh.triangles.push_back({ids[face.mIndices[0]], ids[face.mIndices[1]], ids[face.mIndices[2]]});
  }
  return mesh;
}

}  // namespace whimbrel
