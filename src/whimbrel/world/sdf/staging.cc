#include "whimbrel/world/sdf/staging.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/world/sdf/resources.h"

namespace whimbrel {
namespace {

constexpr size_t kDeepestInclude = 32;
constexpr int kDeepestElement = 100;
constexpr size_t kMostElements = 1'000'000;
constexpr int kNewestMinorVersion = 12;
constexpr double kLargestNumber = 1e9;

const std::set<std::string> kUnseen = {
    "inertial", "sensor",  "plugin",     "gui",           "physics",
    "surface",  "state",   "gripper",    "battery",       "spherical_coordinates",
    "wind",     "gravity", "atmosphere", "magnetic_field"};
const std::set<std::string> kUnsupported = {"actor", "population", "road"};
const std::set<std::string> kNamed = {"model", "include", "light", "visual", "collision"};

const std::set<std::string> kNumeric = {
    "pose",        "pos",       "size",         "scale",      "radius",   "radii",   "length",
    "height",      "point",     "normal",       "direction",  "ambient",  "diffuse", "background",
    "color",       "intensity", "transparency", "range",      "constant", "linear",  "quadratic",
    "outer_angle", "end",       "density",      "min_height", "fade_dist"};

// libsdformat lets NaN through, and reads 1,5 as 1. A comma after a number does no harm.
std::optional<std::string> first_bad_number(pugi::xml_node node) {
  const std::string tag = node.name();
  const bool names_image = std::string_view(node.parent().name()) == "texture" && tag != "size";
  if (!kNumeric.contains(tag) || names_image) return std::nullopt;
  std::istringstream words(node.child_value());
  for (std::string word; words >> word;) {
    const std::optional<double> number = parse_double(word.substr(0, word.find_last_not_of(',') + 1));
    if (!number || std::isnan(*number) || std::abs(*number) > kLargestNumber) return word;
  }
  return std::nullopt;
}

// Gazebo classic saves where models were moved to in <state>, and leaves their own poses as they were.
void apply_saved_state(pugi::xml_node world) {
  for (const pugi::xml_node saved : world.child("state").children("model")) {
    pugi::xml_node model = world.find_child_by_attribute("model", "name", saved.attribute("name").value());
    if (!saved.child("pose")) continue;
    model.remove_child("pose");
    model.append_copy(saved.child("pose"));
  }
}

}  // namespace

struct Staging::Source {
  fs::path file;
  std::vector<ptrdiff_t> line_starts;
  int minor_version = 0;
  size_t elements = 0;
  size_t include_depth = 0;

  int line_at(ptrdiff_t offset) const {
    return std::ranges::upper_bound(line_starts, offset) - line_starts.begin();
  }
  std::string place(pugi::xml_node node) const {
    return fmt::format("{}:{}", file.string(), line_at(node.offset_debug()));
  }

  // Puts before each element as many line breaks as bring it to its old line.
  void keep_lines(pugi::xml_node parent, int& line) const {
    for (const pugi::xml_node child : parent.children()) {
      if (child.type() != pugi::node_element) {
        line += std::ranges::count(std::string_view(child.value()), '\n');
        continue;
      }
      if (const int missing = line_at(child.offset_debug()) - line; missing > 0) {
        parent.insert_child_before(pugi::node_pcdata, child).set_value(std::string(missing, '\n').c_str());
        line += missing;
      }
      keep_lines(child, line);
    }
  }
};

Staging::Folder::Folder() {
  std::string pattern = (fs::temp_directory_path() / "whimbrel-sdf-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw JobError("cannot make the temporary folder {}", pattern);
  path = pattern;
}

Staging::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Staging::Staging(const fs::path& file) : top_(fs::absolute(file).lexically_normal()) {
  const Copy& copy = stage(top_);
  was_world_ = copy.root_tag == "world";
  world_file_ = was_world_ ? copy.path : folder_.path / "world.sdf";
  if (was_world_) return;
  write_file(world_file_,
             fmt::format("<sdf version='1.12'><world name='w'><include><uri>{}</uri></include></world></sdf>",
                         copy.path.string()),
             false);
}

const Staging::Copy& Staging::stage(const fs::path& file) {
  if (const auto known = copies_.find(file); known != copies_.end()) return known->second;
  const std::string text = read_text(file);
  Source source{file, {0}};
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) source.line_starts.push_back(++at);
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!parsed) {
    throw InputError("{}:{}: this is not well-formed XML: {}", file.string(), source.line_at(parsed.offset),
                     parsed.description());
  }
  pugi::xml_node root = document.document_element();
  if (std::string_view(root.name()) == "gazebo") root.set_name("sdf");  // As it was called before 1.3.
  const pugi::xml_node content = root.select_node("/sdf/world | /sdf/model | /sdf/light | /sdf/actor").node();
  if (!content) throw InputError("{}: expected <sdf> with a <world> or <model> in it", source.place(root));
  const std::string version = root.attribute("version").value();
  if (version.starts_with("1.")) source.minor_version = std::strtol(version.c_str() + 2, nullptr, 10);
  if (!version.starts_with("1.") || source.minor_version > kNewestMinorVersion) {
    throw InputError("{}: the SDF version is '{}', but only 1.2 to 1.{} can be read", source.place(root),
                     version, kNewestMinorVersion);
  }
  Copy copy{.root_tag = content.name(), .root_name = content.attribute("name").value()};
  apply_saved_state(content);
  open_.push_back(file);
  tidy(source, root, 0);
  open_.pop_back();

  int line = 1;
  source.keep_lines(root, line);
  std::ostringstream bytes;
  document.save(bytes, "", pugi::format_raw | pugi::format_no_declaration);
  copy.path = folder_.path / fmt::format("{}.sdf", copies_.size());
  copy.elements = source.elements;
  copy.include_depth = source.include_depth;
  write_file(copy.path, bytes.str(), false);
  return copies_[file] = copy;
}

const Staging::Copy& Staging::stage_include(Source& source, pugi::xml_node include) {
  const std::string uri = include.child_value("uri");
  if (uri.empty()) throw InputError("{}: this <include> has no <uri>", source.place(include));
  const std::vector<fs::path> places = places_for(uri, {source.file.parent_path(), top_.parent_path()});
  const std::optional<fs::path> found = first_existing(places);
  if (!found) throw InputError("{}: {}", source.place(include), not_found("model", uri, places));
  const fs::path file = fs::absolute(sdf_file_of(*found)).lexically_normal();
  if (std::ranges::any_of(open_, [&](const fs::path& outer) { return fs::equivalent(outer, file); })) {
    throw InputError("{}: {} includes itself, through '{}'; remove that <include>", source.place(include),
                     file.string(), uri);
  }
  const auto staged = copies_.find(file);
  if (open_.size() + (staged != copies_.end() ? staged->second.include_depth : 0) >= kDeepestInclude) {
    throw InputError("{}: includes are nested more than {} deep", source.place(include), kDeepestInclude);
  }
  const Copy& copy = stage(file);
  include.child("uri").text().set(copy.path.c_str());
  source.elements += copy.elements;
  source.include_depth = std::max(source.include_depth, copy.include_depth + 1);
  return copy;
}

void Staging::tidy(Source& source, pugi::xml_node parent, int depth) {
  if (depth > kDeepestElement) {
    throw InputError("{}: elements are nested more than {} deep", source.place(parent), kDeepestElement);
  }
  std::set<std::string> names;
  for (pugi::xml_node node : std::vector(parent.begin(), parent.end())) {
    if (node.type() != pugi::node_element) continue;
    const std::string tag = node.name();
    const Copy* included = tag == "include" ? &stage_include(source, node) : nullptr;
    const bool unsupported =
        kUnsupported.contains(tag) || (included != nullptr && included->root_tag == "actor");
    if (unsupported) log_warning(fmt::format("{}: this <{}> is left out", source.place(node), tag));
    const bool is_custom = tag.find(':') != std::string::npos;
    // From version 1.7 on, a joint is a frame that poses may refer to.
    if (unsupported || is_custom || kUnseen.contains(tag) || (tag == "joint" && source.minor_version < 7)) {
      parent.remove_child(node);
      continue;
    }
    if (++source.elements > kMostElements) {
      throw InputError("{}: with its includes, the file has more than {} elements", source.place(node),
                       kMostElements);
    }
    if (const std::optional<std::string> word = first_bad_number(node)) {
      throw InputError(
          "{}: '{:.40}' in <{}> is not a finite number below {:g}; write numbers like 1.5, with spaces "
          "between",
          source.place(node), *word, tag, kLargestNumber);
    }
    if (kNamed.contains(tag)) {
      std::string name = included != nullptr
                             ? node.child("name").text().as_string(included->root_name.c_str())
                             : node.attribute("name").value();
      if (!names.insert(name).second) {
        name += fmt::format("_line_{}_{}", source.line_at(node.offset_debug()), source.elements);
        node.attribute("name").set_value(name.c_str());
        if (included != nullptr) {
          node.remove_child("name");
          node.append_child("name").text().set(name.c_str());
        }
      }
    }
    tidy(source, node, depth + 1);
  }
}

fs::path Staging::original_of(const fs::path& copy) const {
  const auto found = std::ranges::find(copies_, copy, [](const auto& entry) { return entry.second.path; });
  return found != copies_.end() ? found->first : top_;
}

std::vector<fs::path> Staging::folders_of(const fs::path& copy) const {
  return {original_of(copy).parent_path(), top_.parent_path()};
}

std::string Staging::restore_paths(std::string text) const {
  for (const auto& [original, copy] : copies_) {
    for (size_t at = 0; (at = text.find(copy.path.string(), at)) != std::string::npos; ++at) {
      text.replace(at, copy.path.string().size(), original.string());
    }
  }
  return text;
}

}  // namespace whimbrel
