#pragma once

#include <cstdint>

#include "whimbrel/core/files.h"

namespace whimbrel {

// In one mesh file, and in all of a world's different shapes together.
constexpr uint64_t kMostTriangles = 50'000'000;

// In a world, when a shape counts once for each place where it stands.
constexpr uint64_t kMostPlacedTriangles = 1'000'000'000;

// These throw InputError. The second goes by the file's size and by what it declares, so it is quick and
// takes no memory.
void check_triangle_count(const fs::path& mesh_file, uint64_t triangles);
void check_mesh_size(const fs::path& mesh_file);

}  // namespace whimbrel
