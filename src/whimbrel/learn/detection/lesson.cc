#include "whimbrel/learn/detection/lesson.h"

#include <fmt/ranges.h>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/data/boxes/precision.h"
#include "whimbrel/data/image_store.h"
#include "whimbrel/learn/detection/loss.h"
#include "whimbrel/learn/detection/settings.h"

namespace whimbrel {

namespace {

constexpr double kMostDetail = 1.5;  // Training images are kept larger than the input, to zoom in on.
// More images than this may not fit the cache, so a mosaic then takes all four from the shard's own.
constexpr size_t kFewImages = 4000;

// An example's label is its place in the list, which lasts when unreadable ones are left out.
ImageStore store_of(const std::vector<BoxExample>& examples, cv::Size size, size_t budget_bytes) {
  std::vector<Example> numbered(examples.size());
  for (int i = 0; i < std::ssize(examples); ++i) numbered[i] = {.file = examples[i].file, .label = i};
  return {numbered, size, {}, budget_bytes};
}

cv::Size stored_size(const TrainingBoxes& boxes, cv::Size input) {
  return {std::clamp(boxes.image_width, input.width, cvRound(kMostDetail * input.width)),
          std::clamp(boxes.image_height, input.height, cvRound(kMostDetail * input.height))};
}

class DetectionLesson : public Lesson {
 public:
  DetectionLesson(TrainingBoxes boxes, ModelInfo info, const Network& network, const TrainSettings& settings)
      : boxes_(std::move(boxes)),
        info_(std::move(info)),
        settings_(DetectSettings::parse(Config::parse(info_.recipe, "the recipe")["detect"])),
        colours_(settings.augment),
        twins_(mirrored_classes(info_.classes)),
        train_(store_of(boxes_.train, stored_size(boxes_, info_.input_size),
                        settings.cache_mb * size_t{1'000'000})),
        validation_(store_of(boxes_.validation, info_.input_size,
                             settings.cache_mb * size_t{1'000'000} - train_.cached_bytes())) {
    std::vector<std::string> errors = train_.errors();
    errors.insert(errors.end(), validation_.errors().begin(), validation_.errors().end());
    report_skipped(errors, boxes_.train.size() + boxes_.validation.size());
    if (train_.size() == 0 || validation_.size() == 0)
      throw InputError("no training image or no validation image can be read; repair or replace them");
    for (size_t i = 0; i < train_.size(); ++i)
      epoch_.insert(epoch_.end(), boxes_.repeats[train_.example(i).label], i);
    for (const auto& [name, value] : network.outputs) shapes_[name] = network.shape_of(value);
  }

  Sizes sizes() const override {
    return {epoch_.size(), validation_.size(), train_.errors().size() + validation_.errors().size()};
  }

  std::string fingerprint() const override {
    std::string labels = fmt::format("{} {}", info_.classes, boxes_.repeats);
    for (const BoxExample& example : boxes_.train) {
      for (const std::vector<Detection>* list : {&example.objects, &example.crowds})
        labels.append(reinterpret_cast<const char*>(list->data()), list->size() * sizeof(Detection)) += '\n';
    }
    return fmt::format("{} {} {}", train_.fingerprint(), validation_.fingerprint(),
                       std::hash<std::string>()(labels));
  }

  Shard training_shard(std::span<const int> indices, Random random, double progress) const override {
    const Collage collage =
        progress < 1 - settings_.calm_share ? settings_.collage : settings_.collage.calmed();
    std::vector<Collage::Source> own;
    for (const int index : indices) own.push_back(source(epoch_[index]));
    Shard shard;
    std::vector<Annotations> labels;
    for (size_t i = 0; i < indices.size(); ++i) {
      bool is_first = true;
      const auto next = [&] {
        if (std::exchange(is_first, false)) return own[i];
        return train_.size() > kFewImages ? random.pick(own) : source(random.pick(epoch_));
      };
      auto [picture, own_labels] = collage.draw(info_.input_size, next, colours_, twins_, random);
      shard.pictures.push_back(std::move(picture));
      labels.push_back(std::move(own_labels));
    }
    shard.judge = [this, labels](const Outputs& outputs) {
      LossTally tally;
      for (size_t i = 0; i < labels.size(); ++i) tally.loss += loss(slots(outputs, i), labels[i]);
      return tally;
    };
    return shard;
  }

  Shard validation_shard(std::span<const int> indices) const override {
    Shard shard;
    for (const int index : indices)
      shard.pictures.push_back({{Patch::whole(validation_.load(index).rgb, validation_.keeps(index))}});
    shard.judge = [this, images = std::vector(indices.begin(), indices.end())](const Outputs& outputs) {
      LossTally tally;
      for (size_t i = 0; i < images.size(); ++i) {
        const std::vector<Slot> all = slots(outputs, i);
        tally.found[images[i]] = find_objects(all, info_, info_.input_size, kLeastScoreForPrecision);
        tally.loss += loss(all, validation_labels(images[i]));
      }
      return tally;
    };
    return shard;
  }

  Metrics metrics(const LossTally& tally) const override {
    std::vector<JudgedImage> images;
    for (const auto& [index, found] : tally.found) {
      const Annotations labels = validation_labels(index);
      images.push_back({labels.objects, found, labels.ignored});
    }
    const DetectionQuality quality = judge_detections(images, info_.classes.size());
    return {.loss = tally.metrics().loss, .map50 = quality.map50, .map50_95 = quality.map50_95};
  }

 private:
  Collage::Source source(size_t index) const {
    const BoxExample& example = boxes_.train[train_.example(index).label];
    return {Patch::whole(train_.load(index).rgb, train_.keeps(index)), {example.objects, example.crowds}};
  }

  Annotations validation_labels(size_t index) const {
    const BoxExample example =
        boxes_.validation[validation_.example(index).label].in_pixels(info_.input_size);
    return {example.objects, example.crowds};
  }

  std::vector<Slot> slots(const Outputs& outputs, size_t sample) const {
    std::vector<OutputMap> maps;
    maps.reserve(shapes_.size());
    for (const auto& [name, shape] : shapes_)
      maps.push_back({&outputs.at(name)[sample * element_count(shape)],
                      {static_cast<int>(shape[2]), static_cast<int>(shape[1])}});
    return slots_of(maps, info_);
  }

  double loss(std::span<const Slot> all, const Annotations& labels) const {
    const auto class_count = static_cast<int>(info_.classes.size());
    return info_.anchors_px.empty()
               ? aligned_loss(all, labels, class_count, static_cast<float>(settings_.box_weight))
               : anchor_loss(all, labels, class_count);
  }

  TrainingBoxes boxes_;
  ModelInfo info_;
  DetectSettings settings_;
  Augmentation colours_;
  std::vector<std::optional<int>> twins_;
  ImageStore train_;
  ImageStore validation_;
  std::vector<size_t> epoch_;  // Places in `train_`.
  std::map<std::string, Dimensions> shapes_;
};

}  // namespace

std::unique_ptr<Lesson> detection_lesson(TrainingBoxes boxes, const ModelInfo& info, const Network& network,
                                         const TrainSettings& settings) {
  log_info(fmt::format("reading {} images", boxes.train.size() + boxes.validation.size()));
  return std::make_unique<DetectionLesson>(std::move(boxes), info, network, settings);
}

}  // namespace whimbrel
