#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/data/cbor_list.h"
#include "whimbrel/learn/detection/plan.h"

namespace whimbrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, left, top, right, bottom)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Detection, box, label)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BoxExample, file, objects, crowds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingBoxes, classes, repeats, image_width, image_height, credits)

namespace {

constexpr size_t kSizeSamples = 9;

// The median of a few.
cv::Size typical_size(const std::vector<BoxExample>& examples) {
  std::vector<cv::Size> sizes;
  std::string problem;
  for (size_t i = 0; i < examples.size(); i += std::max<size_t>(1, examples.size() / kSizeSamples)) {
    try {
      sizes.push_back(read_image(examples[i].file).size());
    } catch (const InputError& error) {
      problem = error.what();
    }
  }
  if (sizes.empty())
    throw InputError("the training images cannot be read; repair them or their paths: {}", problem);
  std::ranges::sort(sizes, {}, &cv::Size::aspectRatio);
  return sizes[sizes.size() / 2];
}

void warn_of_empty_classes(const TrainingBoxes& boxes, const fs::path& data) {
  std::vector<bool> seen(boxes.classes.size());
  for (const BoxExample& example : boxes.train) {
    for (const Detection& object : example.objects) seen[object.label] = true;
  }
  if (std::ranges::count(seen, true) == 0 || boxes.validation.empty()) {
    throw InputError("{} is too little to train on; it needs two images with boxes, outside any test split",
                     data.string());
  }
  for (size_t label = 0; label < seen.size(); ++label) {
    if (!seen[label]) log_warning(fmt::format("the class '{}' has no training boxes", boxes.classes[label]));
  }
}

}  // namespace

TrainingBoxes TrainingBoxes::gather(const std::vector<fs::path>& paths, std::vector<int> repeats) {
  repeats.resize(paths.size(), 1);
  BoxDataset all;
  TrainingBoxes boxes;
  for (size_t i = 0; i < paths.size(); ++i) {
    BoxDataset dataset = BoxDataset::open(paths[i]);
    if (dataset[Split::kTrain].empty())
      throw InputError("{} has no training split; name one, such as 'train: images' in data.yaml",
                       paths[i].string());
    if (i == 0 || !dataset[Split::kVal].empty()) dataset.ensure_validation();
    if (dataset.description) {
      boxes.credits.push_back(dataset.description->credits);
      if (boxes.horizontal_fov_rad == 0)
        boxes.horizontal_fov_rad = dataset.description->lens.horizontal_fov_rad;
    }
    std::vector<int> labels;
    labels.reserve(dataset.classes.size());
    for (const std::string& name : dataset.classes) labels.push_back(all.class_named(name));
    for (const Split split : {Split::kTrain, Split::kVal}) {
      for (BoxExample& example : dataset[split]) {
        for (Detection& object : example.objects) object.label = labels[object.label];
        for (Detection& crowd : example.crowds) crowd.label = labels[crowd.label];
        (split == Split::kTrain ? boxes.train : boxes.validation).push_back(std::move(example));
      }
    }
    boxes.repeats.resize(boxes.train.size(), repeats[i]);
  }
  boxes.classes = all.classes;
  warn_of_empty_classes(boxes, paths.front());
  const cv::Size size = typical_size(boxes.train);
  boxes.image_width = size.width;
  boxes.image_height = size.height;
  return boxes;
}

void TrainingBoxes::write(const fs::path& file) const {
  write_with_lists(file, *this, &TrainingBoxes::train, &TrainingBoxes::validation);
}

TrainingBoxes TrainingBoxes::read(const fs::path& file) {
  return read_with_lists<TrainingBoxes>(file, &TrainingBoxes::train, &TrainingBoxes::validation);
}

}  // namespace whimbrel
