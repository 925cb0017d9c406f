#include "whimbrel/data/boxes/yolo_index.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/foreign_config.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

std::vector<std::string> filled_lines(const fs::path& file) {
  std::vector<std::string> lines = read_lines(file);
  std::erase(lines, "");
  return lines;
}

// These files often hold another machine's paths, or Roboflow's `../train`, which means `train`. So ever
// shorter ends of the path are tried from `folder`, and only then the path as it leads out of there.
std::optional<fs::path> locate(std::string text, const fs::path& folder) {
  std::ranges::replace(text, '\\', '/');
  fs::path path = fs::path(text).lexically_normal();
  if (path.is_absolute() && fs::exists(path)) return path;
  std::vector<fs::path> guesses;
  for (auto first = path.begin(); first != path.end(); ++first) {
    fs::path guess = folder;
    for (auto part = first; part != path.end(); ++part) guess /= *part;
    if (*first != ".." && !first->empty()) guesses.push_back(guess);
  }
  if (!guesses.empty()) guesses.insert(guesses.begin() + 1, folder / path);
  const auto found = std::ranges::find_if(guesses, [](const fs::path& guess) { return fs::exists(guess); });
  return found == guesses.end() ? std::nullopt : std::optional(found->lexically_normal());
}

void add_images(const FileTree& tree, const fs::path& source, Split split, YoloIndex& index) {
  std::vector<fs::path>& images = index.images.at(static_cast<size_t>(split));
  if (fs::is_directory(source)) {
    std::ranges::copy(list_images(source), std::back_inserter(images));
    return;
  }
  // An image that is not there is skipped, counted and named when it is read.
  for (const std::string& line : filled_lines(source))
    images.push_back(tree.find_image(line, source, split).value_or(source.parent_path() / line));
}

std::vector<std::string> names_in(const Config& names) {
  std::vector<std::string> found;
  if (names.is_map()) {
    found.resize(names.keys().size());
    for (size_t i = 0; i < found.size(); ++i) found[i] = names[std::to_string(i)].text();
  } else if (names) {
    for (const Config& name : names.is_list() ? names.items() : std::vector{names})
      found.push_back(name.text());
  }
  return found;
}

void read_yaml(const FileTree& tree, const fs::path& file, YoloIndex& index) {
  const Config yaml = load_foreign_config(file, {"path", "train", "val", "test", "names"});
  index.names = names_in(yaml["names"]);
  if (const Config count = yaml["nc"];
      !is_blank(count) && !index.names.empty() && count.integer() != std::ssize(index.names))
    count.fail(fmt::format("`names` lists {} classes; make the two agree", index.names.size()));
  fs::path folder = file.parent_path();
  const fs::path base =
      is_blank(yaml["path"]) ? folder : locate(yaml["path"].text(), folder).value_or(folder);
  for (const std::string& key : yaml.keys()) {
    const std::optional<Split> split = split_named(key);
    if (!split || is_blank(yaml[key]) || key.find_first_of("_-") != std::string::npos) continue;
    for (const Config& entry : yaml[key].is_list() ? yaml[key].items() : std::vector{yaml[key]}) {
      std::optional<fs::path> source = locate(entry.text(), base);
      if (!source) source = locate(entry.text(), folder);
      if (source) {
        add_images(tree, *source, *split, index);
      } else if (split == Split::kTrain || is_blank(yaml["train"])) {
        entry.fail(fmt::format("there is no '{}' in {}; correct the path", entry.text(), base.string()));
      } else if (!entry.text().empty()) {
        // Roboflow names all three splits, even those that it did not export.
        log_warning(
            fmt::format("{}: there is no '{}', so there is no {} split", file.string(), entry.text(), key));
      }
    }
  }
}

void read_darknet(const FileTree& tree, const fs::path& file, YoloIndex& index) {
  const std::vector<std::string> lines = read_lines(file);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty() || lines[i].starts_with('#')) continue;
    const size_t equals = lines[i].find('=');
    if (equals == std::string::npos) throw InputError("{}:{}: expected 'key = value'", file.string(), i + 1);
    const std::string key = lower_case(trimmed(lines[i].substr(0, equals)));
    const std::string value = trimmed(lines[i].substr(equals + 1));
    const std::optional<Split> split = split_named(key);
    if (!split && key != "names") continue;
    const std::optional<fs::path> source = locate(value, file.parent_path());
    if (!source) throw InputError("{}:{}: there is no '{}'; correct the path", file.string(), i + 1, value);
    if (split) {
      add_images(tree, *source, *split, index);
    } else {
      index.names = filled_lines(*source);
    }
  }
}

std::vector<std::string> find_names(const FileTree& tree) {
  for (const std::string extension : {".names", ".labels", ".txt"}) {
    for (const fs::path& file : tree.with_extension(extension)) {
      if (extension != ".txt" || lower_case(file.stem()) == "classes") return filled_lines(file);
    }
  }
  return {};
}

}  // namespace

YoloIndex YoloIndex::read(const FileTree& tree, const fs::path& file) {
  YoloIndex index;
  const auto has_images = [&] { return !std::ranges::all_of(index.images, &std::vector<fs::path>::empty); };
  const std::string extension = lower_case(file.extension());
  if (extension == ".yaml" || extension == ".yml") {
    read_yaml(tree, file, index);
  } else if (extension == ".data") {
    read_darknet(tree, file, index);
  } else if (extension == ".txt") {
    add_images(tree, file, Split::kTrain, index);
  } else if (!file.empty()) {
    throw InputError("{} is no data set; pass a folder, or a .yaml, .data, .txt or .json file",
                     file.string());
  }
  if (!has_images()) {
    for (const fs::path& list : tree.with_extension(".txt")) {
      const std::optional<Split> split = split_named(list.stem());
      if (!split || list.parent_path() != tree.root()) continue;
      // A label file may have such a name too.
      const std::vector<std::string> lines = filled_lines(list);
      if (!lines.empty() && has_image_extension(lines.front())) add_images(tree, list, *split, index);
    }
  }
  if (!has_images()) {
    for (const fs::path& image : tree.images())
      index.images.at(static_cast<size_t>(tree.split_of(image))).push_back(image);
  }
  if (index.names.empty()) index.names = find_names(tree);
  return index;
}

}  // namespace whimbrel
