#pragma once

#include <map>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

// Temporary copies of an SDF file and all that it includes, for libsdformat to read. By itself it overflows
// its stack on a file that includes itself, does not say where it looked for a model, and refuses much that
// Gazebo classic accepts. The copies name their includes by full path, hold only what bears on how the world
// looks, and keep every element on its line.
class Staging {
 public:
  explicit Staging(const fs::path& file);

  // A lone model or light is included by an otherwise empty world.
  const fs::path& world_file() const { return world_file_; }
  bool was_world() const { return was_world_; }

  fs::path original_of(const fs::path& copy) const;

  // Where addresses in this copy are looked up, for `places_for`.
  std::vector<fs::path> folders_of(const fs::path& copy) const;

  // The text with each copy's path replaced by its original's.
  std::string restore_paths(std::string text) const;

 private:
  struct Copy {
    fs::path path;
    std::string root_tag;
    std::string root_name;
    size_t elements = 0;  // With those of its includes.
    size_t include_depth = 0;
  };
  struct Source;
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();
    fs::path path;
  };

  const Copy& stage(const fs::path& file);
  const Copy& stage_include(Source& source, pugi::xml_node include);
  void tidy(Source& source, pugi::xml_node parent, int depth);

  Folder folder_;
  fs::path top_;
  fs::path world_file_;
  bool was_world_ = false;
  std::map<fs::path, Copy> copies_;  // By original.
  std::vector<fs::path> open_;       // The chain of includes that is being followed.
};

}  // namespace whimbrel
