#include "whimbrel/world/sdf/mesh_file.h"

#include <assimp/GltfMaterial.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image_bytes.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/world/sdf/mesh_size.h"
#include "whimbrel/world/sdf/resources.h"
#include "whimbrel/world/sdf/weld.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {
namespace {

Material decode_texture(std::string_view bytes, const std::string& name, bool alpha_cuts) {
  cv::Mat image;
  try {
    image = decode_image_bytes(bytes, name, cv::IMREAD_UNCHANGED);
  } catch (const InputError& error) {
    log_warning(fmt::format("a plain colour stands in for a texture that cannot be read: {}", error.what()));
    return {};
  }
  image.convertTo(image, CV_8U, image.depth() == CV_16U ? 1.0 / 257 : 1);
  double least_alpha = 255;
  if (alpha_cuts && image.channels() == 4)
    cv::minMaxIdx(image.reshape(1, image.total()).col(3), &least_alpha);
  const bool cut_out = least_alpha < 128;
  cv::cvtColor(image, image,
               cut_out                 ? cv::COLOR_BGRA2RGBA
               : image.channels() == 1 ? cv::COLOR_GRAY2RGB
                                       : cv::COLOR_BGR2RGB);
  return {.albedo = std::make_shared<Texture>(image), .cut_out = cut_out};
}

// A mesh counts once for each node that has it.
uint64_t faces_under(const aiNode& node, const aiScene& scene) {
  uint64_t count = 0;
  for (unsigned i = 0; i < node.mNumMeshes; ++i) count += scene.mMeshes[node.mMeshes[i]]->mNumFaces;
  for (unsigned i = 0; i < node.mNumChildren; ++i) count += faces_under(*node.mChildren[i], scene);
  return count;
}

struct MeshReader {
  const aiScene& scene;
  const fs::path& file;
  const std::vector<fs::path>& folders;
  TextureFiles& textures;
  bool is_stl;
  std::map<unsigned, Material> materials;
  std::vector<MeshPart> parts;

  Material read_material(const aiMaterial& source) {
    Material material;
    aiColor3D diffuse(0.6F, 0.6F, 0.6F);
    source.Get(AI_MATKEY_COLOR_DIFFUSE, diffuse);
    aiString path;
    aiString alpha_mode;
    const bool gltf = source.Get(AI_MATKEY_GLTF_ALPHAMODE, alpha_mode) == AI_SUCCESS;
    if (source.GetTexture(aiTextureType_DIFFUSE, 0, &path) == AI_SUCCESS) {
      const bool alpha_cuts =
          gltf ? alpha_mode != aiString("OPAQUE") : source.GetTextureCount(aiTextureType_OPACITY) > 0;
      if (const aiTexture* embedded = scene.GetEmbeddedTexture(path.C_Str())) {
        const std::string_view bytes(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth);
        material = decode_texture(bytes, "an image in " + file.string(), alpha_cuts);
      } else {
        std::string name = path.C_Str();
        std::ranges::replace(name, '\\', '/');
        std::vector<fs::path> places = name.find("://") != std::string::npos
                                           ? places_for(name, folders)
                                           : std::vector{file.parent_path() / name};
        // Exporters leave their author's paths behind; Gazebo's convention is materials/textures.
        for (const char* folder : {"../materials/textures", "."}) {
          places.push_back(file.parent_path() / folder / fs::path(name).filename());
        }
        textures.paint(material, name, places, alpha_cuts);
      }
    }
    // Outside glTF, a texture stands in place of the colour.
    material.colour =
        material.albedo && !gltf ? Colour::Ones().eval() : Colour(diffuse.r, diffuse.g, diffuse.b);
    return material;
  }

  Mesh read_mesh(const aiMesh& source) {
    // STL's normals only repeat what the corners say, and would keep neighbours from sharing them.
    Mesh mesh = weld(source, !is_stl, file);
    const unsigned index = source.mMaterialIndex;
    if (!materials.contains(index)) materials[index] = read_material(*scene.mMaterials[index]);
    mesh.material = materials[index];
    return mesh;
  }

  void read_node(const aiNode& node, const Eigen::Affine3f& X_file_parent, std::set<std::string> names) {
    const Eigen::Affine3f X_file_node =
        X_file_parent *
        Eigen::Affine3f(Eigen::Matrix4f(Eigen::Matrix4f::Map(&node.mTransformation.a1).transpose()));
    names.insert(node.mName.C_Str());
    for (unsigned i = 0; i < node.mNumMeshes; ++i) {
      const aiMesh& source = *scene.mMeshes[node.mMeshes[i]];
      MeshPart part{names, read_mesh(source)};
      part.names.insert(source.mName.C_Str());
      transform(part.mesh, X_file_node);
      if (!part.mesh.triangles.empty()) parts.push_back(std::move(part));
    }
    for (unsigned i = 0; i < node.mNumChildren; ++i) read_node(*node.mChildren[i], X_file_node, names);
  }
};

}  // namespace

void TextureFiles::paint(Material& material, const std::string& name, const std::vector<fs::path>& places,
                         bool alpha_cuts) {
  const std::optional<fs::path> file = first_existing(places);
  const auto [entry, is_new] =
      painted_.try_emplace({file ? fs::canonical(*file) : fs::path(name), alpha_cuts});
  if (is_new && file) {
    entry->second = decode_texture(read_file(*file), *file, alpha_cuts);
  } else if (is_new) {
    log_warning("a plain colour stands in for a texture: " + not_found("texture", name, places));
  }
  material.albedo = entry->second.albedo;
  material.cut_out = entry->second.cut_out;
}

std::vector<MeshPart> read_mesh_file(const fs::path& file, const std::vector<fs::path>& folders,
                                     TextureFiles& textures) {
  check_mesh_size(file);
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_Triangulate | aiProcess_FlipUVs);
  if (scene == nullptr)
    throw InputError("the mesh {} cannot be read: {}", file.string(), importer.GetErrorString());
  check_triangle_count(file, faces_under(*scene->mRootNode, *scene));
  MeshReader reader{*scene, file, folders, textures,
                    importer.GetImporterIndex(file.extension().c_str()) == importer.GetImporterIndex("stl")};
  reader.read_node(*scene->mRootNode, Eigen::Affine3f::Identity(), {});
  if (reader.parts.empty()) throw InputError("the mesh {} has no triangles", file.string());
  return std::move(reader.parts);
}

}  // namespace whimbrel
