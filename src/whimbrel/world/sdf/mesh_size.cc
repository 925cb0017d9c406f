#include "whimbrel/world/sdf/mesh_size.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr uint64_t kMostBytes = 4'000'000'000;
constexpr uint64_t kLeastBytesPerTriangle = 6;  // As text.
constexpr auto kAnyLength = std::numeric_limits<std::streamsize>::max();

uint32_t word_at(std::istream& file, int offset) {
  uint32_t word = 0;
  file.seekg(offset).read(reinterpret_cast<char*>(&word), sizeof(word));
  return word;
}

uint64_t faces_in_obj(std::istream& file) {
  uint64_t count = 0;
  while (count <= kMostTriangles && file.ignore(kAnyLength, '\n')) count += file.peek() == 'f' ? 1 : 0;
  return count;
}

uint64_t faces_in_collada(std::istream& file) {
  uint64_t count = 0;
  for (std::string tag; file.ignore(kAnyLength, '<') && std::getline(file, tag, '>');) {
    const size_t at = tag.find("count=");
    if ((tag.starts_with("triangles") || tag.starts_with("poly")) && at != std::string::npos)
      count += std::strtoull(tag.substr(std::min(at + 7, tag.size())).c_str(), nullptr, 10);
  }
  return count;
}

// Whatever is malformed is left for Assimp to name.
uint64_t faces_in_gltf(std::istream& file) try {
  nlohmann::json root;
  file >> root;
  uint64_t count = 0;
  for (nlohmann::json& mesh : root["meshes"]) {
    for (nlohmann::json& part : mesh["primitives"]) {
      const size_t accessor = part.contains("indices") ? part["indices"] : part["attributes"]["POSITION"];
      count += root["accessors"].at(accessor).at("count").get<uint64_t>() / 3;
    }
  }
  return count;
} catch (const nlohmann::json::exception&) {
  return 0;
}

}  // namespace

void check_triangle_count(const fs::path& mesh_file, uint64_t triangles) {
  if (triangles > kMostTriangles) {
    throw InputError("the mesh {} has more than {} million triangles, which is the limit; simplify it",
                     mesh_file.string(), kMostTriangles / 1'000'000);
  }
}

void check_mesh_size(const fs::path& mesh_file) {
  if (!fs::is_regular_file(mesh_file)) throw InputError("the mesh {} is not a file", mesh_file.string());
  const uint64_t bytes = fs::file_size(mesh_file);
  if (bytes > kMostBytes) {
    throw InputError("the mesh {} is larger than {} GB, which is the limit; simplify it", mesh_file.string(),
                     kMostBytes / 1'000'000'000);
  }
  const std::string extension = lower_case(mesh_file.extension());
  std::ifstream file(mesh_file, std::ios::binary);
  const bool long_text = bytes > kLeastBytesPerTriangle * kMostTriangles;
  uint64_t faces = 0;
  if (extension == ".obj" && long_text) faces = faces_in_obj(file);
  if (extension == ".dae" && long_text) faces = faces_in_collada(file);
  if (extension == ".gltf" || extension == ".glb")
    faces = faces_in_gltf(file.seekg(extension == ".glb" ? 20 : 0));
  // A binary STL file has 50 bytes for each triangle, after a header that ends with their number.
  if (extension == ".stl" && bytes == 84 + uint64_t{50} * word_at(file, 80)) faces = bytes / 50 - 1;
  check_triangle_count(mesh_file, faces);
}

}  // namespace whimbrel
