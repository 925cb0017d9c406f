#include "whimbrel/cli/commands/onboard/foreign_options.h"

#include <algorithm>
#include <sstream>

#include "whimbrel/core/config.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

// One name a line, or one line with commas, or a JSON or YAML list.
std::vector<std::string> read_labels(const std::string& file) {
  const std::string text = read_text(file);
  std::vector<std::string> names = split_names(text, '\n');
  if (names.empty() || !names.front().starts_with('['))
    return names.size() == 1 ? split_names(names.front()) : names;
  names.clear();
  for (const Config& name : Config::parse(text, file).items()) names.push_back(name.text());
  return names;
}

std::string checked_choice(const char* option, const std::string& typed,
                           const std::vector<std::string>& choices) {
  std::string word = lower_case(typed);
  if (!word.empty() && std::ranges::count(choices, word) == 0)
    throw InputError("{}: '{}' is unknown; {}", option, typed, suggest(word, choices));
  return word;
}

}  // namespace

std::vector<std::string> split_names(const std::string& text, char separator) {
  std::vector<std::string> names;
  std::istringstream stream(text);
  for (std::string name; std::getline(stream, name, separator);) {
    const size_t first = name.find_first_not_of(" \t");
    if (first != std::string::npos)
      names.push_back(name.substr(first, name.find_last_not_of(" \t") + 1 - first));
  }
  return names;
}

void ForeignOptions::declare(Arguments& arguments) {
  arguments.text("--labels,--class-names", labels_,
                 "For an ONNX classifier from elsewhere: its class names in order, as A,B,C or a file");
  arguments.text("--normalise,--normalize", settings_.normalisation,
                 "How it scales pixels: imagenet, unit (0 to 1), signed (-1 to 1) or bytes (0 to 255)");
  arguments.numbers("--mean", settings_.mean, 1, 3, "Or else, what it subtracts from pixels of 0 to 1");
  arguments.numbers("--std", settings_.deviation, 1, 3, "And what it then divides by");
  arguments.flag("--bgr", settings_.bgr, "It takes blue first");
  arguments.integer("--size", settings_.side_px, 4, 4096,
                    "Its input's side in pixels, if that is free; 224 by default");
  arguments.text("--outputs", settings_.outputs,
                 "It gives logits or probabilities; by default this is found by trial");
}

ForeignSettings ForeignOptions::checked_settings() const {
  ForeignSettings settings = settings_;
  std::error_code too_long;
  if (fs::is_regular_file(labels_, too_long)) {
    settings.labels = read_labels(labels_);
  } else if (settings.labels = split_names(labels_); settings.labels.size() == 1) {
    throw InputError("--labels: '{}' is neither a file nor names with commas between", labels_);
  }
  // ImageNet has two classes called "crane", and results are keyed by name.
  for (auto name = settings.labels.begin(); name != settings.labels.end(); ++name) {
    if (std::find(settings.labels.begin(), name, *name) != name)
      *name += fmt::format(" ({})", name - settings.labels.begin());
  }
  settings.normalisation =
      checked_choice("--normalise", settings.normalisation, {"imagenet", "unit", "signed", "bytes"});
  settings.outputs = checked_choice("--outputs", settings.outputs, {"logits", "probabilities"});
  if (!settings.normalisation.empty() && !(settings.mean.empty() && settings.deviation.empty()))
    throw InputError("give either --normalise, or --mean and --std");
  for (const std::vector<double>& values : {settings.mean, settings.deviation}) {
    if (values.size() == 2 ||
        std::ranges::any_of(values, [](double value) { return value < 0 || value > 1; }))
      throw InputError(
          "--mean and --std take one or three numbers, for pixels from 0 to 1; divide yours by 255");
  }
  if (std::ranges::count(settings.deviation, 0.0) > 0) throw InputError("--std must be above 0");
  return settings;
}

std::variant<Classifier, Model> ForeignOptions::open(const std::string& name_or_path) const {
  const ForeignSettings settings = checked_settings();
  try {
    Model model(name_or_path);
    if (!labels_.empty())
      log_info(fmt::format("{} names its own classes, so --labels is not for it", name_or_path));
    if (model.info().kind == ModelInfo::Kind::kDetector) return model;
    return Classifier::of(model);
  } catch (const InputError&) {
    if (const std::optional<Classifier> foreign = Classifier::foreign(name_or_path, settings))
      return *foreign;
    throw;
  }
}

}  // namespace whimbrel
