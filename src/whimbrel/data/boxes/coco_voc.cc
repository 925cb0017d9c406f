// The two formats whose boxes are in pixels.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/boxes/formats.h"

namespace whimbrel {
namespace {

using Json = nlohmann::json;

constexpr int kDeepestJson = 50;

// Some tools leave the size out, or write zeros.
Box in_shares(const Box& pixels, cv::Size2f& size, const std::string& image) {
  if (size.empty())
    size = fs::exists(image) ? cv::Size2f(read_image(image).size()) : cv::Size2f(pixels.right, pixels.bottom);
  return pixels.scaled(1 / size.width, 1 / size.height);
}

// Converters from CSV and XML often leave the quotes round a number.
float number_of(const Json& value, const std::string& place) {
  const std::optional<float> number = value.is_string()   ? parse_number(trimmed(value.get<std::string>()))
                                      : value.is_number() ? std::optional(value.get<float>())
                                                          : std::nullopt;
  if (!number) throw InputError("{}: {:.40} is not a number; correct it", place, value.dump());
  return *number;
}

// Copying or printing a value recurses, so a deep one would overflow the stack.
void check_nesting(const Json& value, const fs::path& file, int depth = 0) {
  if (!value.is_structured()) return;
  if (depth == kDeepestJson)
    throw InputError("{} is nested more than {} deep, which no COCO file is", file.string(), kDeepestJson);
  for (const Json& item : value) check_nesting(item, file, depth + 1);
}

// The labels by id. Roboflow adds an unused category above the real ones, which is left out.
std::map<Json, int> read_categories(const Json& coco, const fs::path& file, BoxDataset& dataset) {
  std::set<Json> used;
  std::set<Json> parents;
  for (const Json& annotation : coco.at("annotations")) used.insert(annotation.value("category_id", Json()));
  for (const Json& category : coco.at("categories")) {
    if (category.value("supercategory", Json()) != category.at("name"))
      parents.insert(category.value("supercategory", Json()));
  }
  std::map<Json, int> labels;
  for (const Json& category : coco.at("categories")) {
    if (trimmed(category.at("name").get<std::string>()).empty())
      throw InputError("{}: the category {} has no name; give it one", file.string(),
                       category.at("id").dump());
    if (used.contains(category.at("id")) || !parents.contains(category.at("name")))
      labels[category.at("id")] = dataset.class_named(category.at("name"));
  }
  return labels;
}

void add_coco(const FileTree& tree, const fs::path& file, const Json& coco, BoxDataset& dataset,
              std::string& place) {
  const Split split = split_named(file.stem()).value_or(tree.split_of(file));
  const std::map<Json, int> labels = read_categories(coco, file, dataset);
  std::map<Json, std::pair<BoxExample, cv::Size2f>> images;
  for (const Json& image : coco.at("images")) {
    place = fmt::format("{}: images[{}]", file.string(), images.size());
    const std::string name = image.at("file_name");
    const BoxExample example{.file = tree.find_image(name, file, split).value_or(file.parent_path() / name)};
    const auto side = [&](const char* key) {
      return image.value(key, Json()).is_null() ? 0 : number_of(image.at(key), place);
    };
    if (!images.try_emplace(image.at("id"), example, cv::Size2f(side("width"), side("height"))).second)
      throw InputError("{}: another image has the id {}; give each its own", place, image.at("id").dump());
  }
  size_t number = 0;
  for (const Json& annotation : coco.at("annotations")) {
    place = fmt::format("{}: annotations[{}]", file.string(), number++);
    const Json& image = annotation.at("image_id");
    const Json& category = annotation.at("category_id");
    if (!images.contains(image))
      throw InputError("{}: no image has the id {}; correct it", place, image.dump());
    if (!labels.contains(category))
      throw InputError("{}: no category has the id {}; correct it", place, category.dump());
    std::vector<float> bbox;
    std::ranges::transform(annotation.at("bbox"), std::back_inserter(bbox),
                           [&](const Json& value) { return number_of(value, place); });
    if (bbox.size() != 4 || bbox[2] < 0 || bbox[3] < 0)
      throw InputError("{}: write `bbox` as [left, top, width, height]", place);
    auto& [example, size] = images.at(image);
    const Json crowd = annotation.value("iscrowd", Json());
    add_object(crowd == 1 || crowd == true || crowd == "1" ? example.crowds : example.objects,
               in_shares({bbox[0], bbox[1], bbox[0] + bbox[2], bbox[1] + bbox[3]}, size, example.file),
               labels.at(category), place);
  }
  for (auto& [id, image] : images) dataset[split].push_back(std::move(image.first));
}

// The splits of ImageSets/Main, by the images' names.
std::map<std::string, Split> read_image_sets(const FileTree& tree) {
  std::map<std::string, Split> splits;
  for (const fs::path& list : tree.with_extension(".txt")) {
    const std::string stem = lower_case(list.stem());
    if (!split_named(stem) || stem.find('_') != std::string::npos ||
        lower_case(list.parent_path().filename()) != "main")
      continue;
    for (const std::string& name : read_lines(list)) splits[name] = split_named(stem).value_or(Split::kTrain);
  }
  return splits;
}

struct VocFile {
  std::string place(ptrdiff_t offset) const {
    return fmt::format(
        "{}:{}", path.string(),
        1 + std::count(text.begin(), text.begin() + std::clamp<ptrdiff_t>(offset, 0, std::ssize(text)),
                       '\n'));
  }
  float corner(const pugi::xml_node& object, const char* name) const {
    if (const auto number = parse_number(trimmed(object.child("bndbox").child_value(name)))) return *number;
    throw InputError("{}: this object needs a number in <bndbox><{}>", place(object.offset_debug()), name);
  }

  fs::path path;
  std::string text;
};

void add_voc_objects(const VocFile& file, const pugi::xml_node& annotation, BoxDataset& dataset,
                     BoxExample& example) {
  cv::Size2f size(annotation.child("size").child("width").text().as_float(),
                  annotation.child("size").child("height").text().as_float());
  for (const pugi::xml_node& object : annotation.children("object")) {
    const std::string place = file.place(object.offset_debug());
    const std::string name = trimmed(object.child_value("name"));
    if (name.empty()) throw InputError("{}: this object needs a <name>", place);
    // VOC counts pixels from one, and includes both ends.
    const Box box{file.corner(object, "xmin") - 1, file.corner(object, "ymin") - 1,
                  file.corner(object, "xmax"), file.corner(object, "ymax")};
    if (box.width() < 0 || box.height() < 0)
      throw InputError("{}: a minimum is above its maximum; swap them", place);
    add_object(object.child("difficult").text().as_bool() ? example.crowds : example.objects,
               in_shares(box, size, example.file), dataset.class_named(name), place);
  }
}

}  // namespace

std::optional<BoxDataset> read_coco(const FileTree& tree, const std::vector<fs::path>& files) {
  std::optional<BoxDataset> dataset;
  for (const fs::path& file : files) {
    const std::string text = read_text(file);
    // COCO itself keeps captions and key points for the same images beside its boxes.
    if (text.find("\"annotations\"") == std::string::npos || file.stem().string().starts_with("captions_") ||
        file.stem().string().starts_with("person_keypoints_"))
      continue;
    std::string place = file.string();
    try {
      const Json coco = Json::parse(text);
      if (!coco.contains("images")) continue;
      check_nesting(coco, file);
      add_coco(tree, file, coco, dataset ? *dataset : dataset.emplace(), place);
    } catch (const Json::exception& error) {
      throw InputError("{}: not valid COCO JSON; correct or export it again ({})", place, error.what());
    }
  }
  return dataset;
}

std::optional<BoxDataset> read_voc(const FileTree& tree) {
  const std::map<std::string, Split> listed = read_image_sets(tree);
  BoxDataset dataset;
  size_t count = 0;
  for (const fs::path& path : tree.with_extension(".xml")) {
    const VocFile file{path, read_text(path)};
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(file.text.data(), file.text.size());
        !result)
      throw InputError("{}: not valid XML: {}; correct or export it again", file.place(result.offset),
                       result.description());
    const pugi::xml_node annotation = document.child("annotation");
    if (!annotation) continue;
    const Split split = listed.contains(path.stem()) ? listed.at(path.stem()) : tree.split_of(path);
    // Files get renamed in pairs, and <filename> is then stale.
    std::optional<fs::path> image = tree.find_image(fs::path(path).replace_extension(".jpg"), path, split);
    if (!image) image = tree.find_image(trimmed(annotation.child_value("filename")), path, split);
    BoxExample example{.file = image.value_or(fs::path(path).replace_extension(".jpg"))};
    add_voc_objects(file, annotation, dataset, example);
    dataset[split].push_back(std::move(example));
    ++count;
  }
  if (count == 0) return std::nullopt;
  if (count < tree.images().size())
    log_warning(fmt::format("{}: {} images have no XML file and are left out", tree.root().string(),
                            tree.images().size() - count));
  return dataset;
}

}  // namespace whimbrel
