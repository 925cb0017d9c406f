#include "whimbrel/data/training_set.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/data/cbor_list.h"
#include "whimbrel/data/splits.h"

namespace whimbrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Example, file, depth_file, label, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingSet::Source, folder, repeats)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingSet, classes, sources, has_depth, has_manifest, horizontal_fov_rad,
                                   credits)

namespace {

// A small folder is repeated until it is a third of the largest. More repeats than these only memorise it.
constexpr size_t kLeastPart = 3;
constexpr size_t kMostRepeats = 20;

void split_off_validation(Dataset& dataset, double share) {
  std::vector<int> labels;
  std::vector<std::string> recordings;
  for (const Example& example : dataset.train) {
    labels.push_back(example.label);
    recordings.push_back(example.recording);
  }
  const std::vector<bool> held = choose_validation(files_of(dataset.train), labels, share, recordings);
  std::vector<Example> all = std::exchange(dataset.train, {});
  for (size_t i = 0; i < all.size(); ++i)
    (held[i] ? dataset.val : dataset.train).push_back(std::move(all[i]));
}

// The classes of them all. Those of a collected set come first, since a skill's model keeps their order.
std::vector<std::string> all_classes(const std::vector<Dataset>& datasets) {
  std::vector<std::string> classes;
  for (const bool collected : {true, false}) {
    for (const Dataset& dataset : datasets) {
      if (dataset.description.has_value() != collected) continue;
      for (const std::string& name : dataset.classes) label_of(name, classes);
    }
  }
  return classes;
}

}  // namespace

DataSettings DataSettings::parse(const Config& config) {
  config.allow_keys({"classes", "validation_share", "refit"});
  DataSettings settings;
  for (const Config& name : config["classes"].items()) settings.classes.push_back(name.text());
  config.read("validation_share", settings.validation_share, 0.001, 0.5);
  config.read("refit", settings.refit);
  return settings;
}

TrainingSet TrainingSet::gather(const fs::path& data, const std::vector<fs::path>& more_data,
                                const DataSettings& settings) {
  std::vector<fs::path> folders = more_data;
  folders.insert(folders.begin(), data);
  std::vector<Dataset> datasets(folders.size());
  std::ranges::transform(folders, datasets.begin(), Dataset::open);
  TrainingSet set{.classes = subset_of(all_classes(datasets), settings.classes)};
  size_t largest = 0;
  for (size_t i = 0; i < folders.size(); ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (fs::equivalent(folders[i], folders[earlier]))
        throw InputError("{} is given twice; give it once", folders[i].string());
    }
    Dataset& dataset = datasets[i];
    if (folders.size() > 1)
      log_info(fmt::format("{} has the classes {}", folders[i].string(), dataset.classes));
    dataset.keep_classes(set.classes);
    set.leaked += dataset.report_leaks({Split::kVal, Split::kTest});
    set.sources.push_back({.folder = dataset.folder, .was_split_here = dataset.val.empty()});
    if (dataset.val.empty()) split_off_validation(dataset, settings.validation_share);
    largest = std::max(largest, dataset.train.size());
    set.has_depth |= dataset.has_depth;
    if (!dataset.description) continue;
    set.has_manifest = true;
    set.horizontal_fov_rad = dataset.description->lens.horizontal_fov_rad;
    set.credits.push_back(dataset.description->credits);
  }
  for (size_t i = 0; i < folders.size(); ++i) {
    Dataset& dataset = datasets[i];
    const size_t part = kLeastPart * std::max<size_t>(1, dataset.train.size());
    const size_t repeats = std::min((largest + part - 1) / part, kMostRepeats);
    if (repeats > 1) {
      set.sources[i].repeats = static_cast<int>(repeats);
      log_info(fmt::format("{} is small, so each of its images comes {} times in an epoch",
                           folders[i].string(), repeats));
    }
    for (const auto& [from, to] : {std::pair(&dataset.train, &set.train), {&dataset.val, &set.val}}) {
      for (Example& example : *from) to->emplace_back(std::move(example)).source = static_cast<int>(i);
    }
  }
  return set;
}

void TrainingSet::write(const fs::path& file) const {
  write_with_lists(file, *this, &TrainingSet::train, &TrainingSet::val);
}

TrainingSet TrainingSet::read(const fs::path& file) {
  return read_with_lists<TrainingSet>(file, &TrainingSet::train, &TrainingSet::val);
}

TrainingSet TrainingSet::without_holding_out() const {
  TrainingSet set = *this;
  std::ranges::copy_if(val, std::back_inserter(set.train),
                       [&](const Example& example) { return sources[example.source].was_split_here; });
  set.val = {*std::ranges::max_element(
      val, {}, [&](const Example& example) { return sources[example.source].was_split_here; })};
  return set;
}

}  // namespace whimbrel
