#include "whimbrel/data/boxes/dataset.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/boxes/formats.h"
#include "whimbrel/data/dataset.h"
#include "whimbrel/data/splits.h"

namespace whimbrel {
namespace {

// The data.yaml, or else the Darknet .data file, that is nearest the root. Empty if there is none.
fs::path find_index(const FileTree& tree) {
  std::multimap<std::pair<ptrdiff_t, int>, fs::path> found;
  for (const std::string extension : {".yaml", ".yml", ".data"}) {
    for (const fs::path& file : tree.with_extension(extension)) {
      // Other programs keep binary files under .data.
      const std::string text = lower_case(extension == ".data" ? read_file(file) : read_text(file));
      if (text.find("names") == std::string::npos && file.filename() != kYoloFile) continue;
      const int rank = file.filename() == kYoloFile ? 0 : extension == ".data" ? 2 : 1;
      found.emplace(std::pair(std::distance(file.begin(), file.end()), rank), file);
    }
  }
  if (found.empty()) return {};
  if (found.count(found.begin()->first) > 1) {
    throw InputError("both {} and {} describe a data set; pass one of them as --data",
                     found.begin()->second.string(), std::next(found.begin())->second.string());
  }
  return found.begin()->second;
}

BoxDataset read_folder(const fs::path& folder) {
  const FileTree tree(folder);
  const fs::path index = find_index(tree);
  if (index.empty()) {
    if (auto coco = read_coco(tree, tree.with_extension(".json"))) return *coco;
    if (auto voc = read_voc(tree)) return *voc;
  }
  return read_yolo(tree, index);
}

BoxDataset read_index(const fs::path& file) {
  const fs::path folder = file.parent_path();
  if (lower_case(file.extension()) != ".json") return read_yolo(FileTree(folder), file);
  const FileTree tree(lower_case(folder.filename()) == "annotations" ? folder.parent_path() : folder);
  if (auto coco = read_coco(tree, {file})) return *coco;
  throw InputError("{} is not in COCO's form, with `images`, `annotations` and `categories`", file.string());
}

}  // namespace

BoxExample BoxExample::in_pixels(cv::Size size) const {
  BoxExample scaled = *this;
  for (std::vector<Detection>* list : {&scaled.objects, &scaled.crowds}) {
    for (Detection& one : *list)
      one.box = one.box.scaled(static_cast<float>(size.width), static_cast<float>(size.height));
  }
  return scaled;
}

BoxDataset BoxDataset::open(const fs::path& path) {
  if (!fs::exists(path)) throw InputError("there is no file or folder '{}'", path.string());
  const fs::path whole = fs::canonical(path.has_parent_path() ? path.parent_path() : ".") / path.filename();
  const bool is_folder = fs::is_directory(whole);
  const fs::path folder = is_folder ? fs::canonical(whole) : whole.parent_path();
  // A user's COCO file may have our description's name.
  const fs::path ours = folder / kDescriptionFile;
  const bool is_coco = fs::exists(ours) && read_text(ours).find("\"annotations\"") != std::string::npos;
  const std::optional<DatasetDescription> description = is_coco ? std::nullopt : finished_description(folder);
  BoxDataset dataset = is_folder ? read_folder(folder) : read_index(whole);
  dataset.description = description;
  if (std::ranges::all_of(dataset.splits, &std::vector<BoxExample>::empty))
    throw InputError("{} has no labelled images", path.string());
  for (std::vector<BoxExample>& split : dataset.splits)
    std::ranges::stable_sort(split, {}, &BoxExample::file);
  return dataset;
}

void BoxDataset::ensure_validation() {
  std::vector<BoxExample>& train = (*this)[Split::kTrain];
  std::vector<BoxExample>& val = (*this)[Split::kVal];
  if (!val.empty()) {
    // A collection is split by world.
    if (!description) report_leaks(files_of(train), files_of(val), "validation");
    return;
  }
  // Each image stands for its rarest class, so that none ends up all on one side.
  std::vector<int> counts(classes.size());
  for (const BoxExample& example : train) {
    for (const Detection& object : example.objects) ++counts[object.label];
  }
  std::vector<int> labels;
  for (const BoxExample& example : train) {
    const auto rarest = std::ranges::min_element(
        example.objects, {}, [&](const Detection& object) { return counts[object.label]; });
    labels.push_back(rarest == example.objects.end() ? static_cast<int>(classes.size()) : rarest->label);
  }
  const std::vector<bool> held_out = choose_validation(files_of(train), labels);
  std::vector<BoxExample> all = std::exchange(train, {});
  for (size_t i = 0; i < all.size(); ++i) (held_out[i] ? val : train).push_back(std::move(all[i]));
}

int BoxDataset::class_named(const std::string& name) { return label_of(trimmed(name), classes); }

std::vector<std::string> files_of(const std::vector<BoxExample>& examples) {
  std::vector<std::string> files(examples.size());
  std::ranges::transform(examples, files.begin(), &BoxExample::file);
  return files;
}

}  // namespace whimbrel
