#include "whimbrel/learn/classification.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/data/image_store.h"
#include "whimbrel/learn/loss.h"

namespace whimbrel {
namespace {

// Balanced, every class weighs the same in all, and the mean weight of a sample is one.
std::vector<float> weigh_classes(const ImageStore& train, const std::vector<int>& epoch,
                                 const std::vector<std::string>& classes, bool balance) {
  std::vector<float> counts(classes.size());
  for (const int i : epoch) ++counts[train.example(i).label];
  const auto present = std::ranges::count_if(counts, [](float count) { return count > 0; });
  if (present < 2) return {};
  std::vector<float> weights(counts.size(), 1);
  for (size_t label = 0; label < counts.size(); ++label) {
    if (counts[label] == 0) {
      log_warning(fmt::format("the class '{}' has no training images", classes[label]));
    } else if (balance) {
      weights[label] = static_cast<float>(epoch.size()) / (static_cast<float>(present) * counts[label]);
    }
  }
  return weights;
}

class Classification : public Lesson {
 public:
  Classification(const TrainingSet& dataset, const Network& network, const TrainSettings& settings)
      : settings_(settings),
        size_(static_cast<int>(network.input[2]), static_cast<int>(network.input[1])),
        depth_grid_(depth_grid_of(network)),
        twins_(mirrored_classes(dataset.classes)),
        has_sides_(has_sides(dataset.classes)),
        train_(dataset.train, size_, depth_grid_, budget_bytes()),
        validation_(dataset.val, size_, depth_grid_, budget_bytes() - train_.cached_bytes()) {
    std::vector<std::string> errors = train_.errors();
    errors.insert(errors.end(), validation_.errors().begin(), validation_.errors().end());
    report_skipped(errors, dataset.train.size() + dataset.val.size());
    for (size_t i = 0; i < train_.size(); ++i)
      epoch_.insert(epoch_.end(), dataset.sources[train_.example(i).source].repeats, static_cast<int>(i));
    class_weights_ = weigh_classes(train_, epoch_, dataset.classes, settings.balance_classes);
    if (class_weights_.empty() || validation_.size() == 0) {
      throw InputError(
          "{} is too little to train on; it needs two class folders with two images each, outside any test "
          "split",
          dataset.sources.front().folder);
    }
    for (const TrainingSet::Source& source : dataset.sources)
      values_.push_back(network.outputs.contains("values") ? ValueLabels(source.folder, settings.values)
                                                           : ValueLabels());
  }

  Sizes sizes() const override {
    return {epoch_.size(), validation_.size(), train_.errors().size() + validation_.errors().size(),
            epoch_.size() - train_.size()};
  }

  std::string fingerprint() const override {
    uint64_t labels = 0;
    for (const ValueLabels& values : values_) labels += values.fingerprint();
    return fmt::format("{} {}", train_.fingerprint() + labels, validation_.fingerprint());
  }

  Shard training_shard(std::span<const int> indices, Random random, double /*progress*/) const override {
    std::vector<int> images(indices.size());
    std::ranges::transform(indices, images.begin(), [&](int place) { return epoch_[place]; });
    return assemble(train_, images, random);
  }

  Shard validation_shard(std::span<const int> indices) const override {
    return assemble(validation_, indices, std::nullopt);
  }

 private:
  struct Labels {
    std::vector<int> classes;
    std::vector<float> log_depths;  // [sample][row][column]; NaN is unknown.
    std::vector<float> values;      // [sample][value]; likewise.
  };

  size_t budget_bytes() const { return settings_.cache_mb * size_t{1'000'000}; }

  // Augments the images if `random` is given.
  Shard assemble(const ImageStore& store, std::span<const int> indices,
                 const std::optional<Random>& random) const {
    const size_t cells = depth_grid_.area();
    const Augmentation& augment = settings_.augment;
    Shard shard;
    Labels labels{.log_depths = std::vector(indices.size() * cells, std::numeric_limits<float>::quiet_NaN())};
    for (size_t i = 0; i < indices.size(); ++i) {
      const Example& example = store.example(indices[i]);
      const LabelledImage image = store.load(indices[i]);
      const bool flip =
          random && augment.flip && twins_[example.label] && random->fork("flip", i).chance(0.5);
      labels.classes.push_back(flip ? *twins_[example.label] : example.label);
      const auto first_value = std::ssize(labels.values);
      values_[example.source].append(example.file, flip, labels.values);
      const bool has_values = std::any_of(labels.values.begin() + first_value, labels.values.end(),
                                          [](float value) { return !std::isnan(value); });
      Patch patch = Patch::whole(image.rgb, store.keeps(indices[i]));
      patch.flip = flip;
      if (random && !has_values && image.depth_m.empty()) {
        Random geometry = random->fork("geometry", i);
        patch.warp = augment.draw_warp(size_, has_sides_, geometry);
      }
      if (random) {
        Random colours = random->fork("colours", i);
        patch.colours = augment.draw_colours(colours);
      }
      shard.pictures.push_back({{patch}});
      cv::Mat depth_m = flip ? cv::Mat() : image.depth_m;
      if (flip && !image.depth_m.empty()) cv::flip(image.depth_m, depth_m, 1);
      for (size_t cell = 0; cell < depth_m.total(); ++cell)
        labels.log_depths[i * cells + cell] = settings_.depth.log_in_range(depth_m.ptr<float>()[cell]);
    }
    shard.judge = [this, labels = std::move(labels)](const Outputs& outputs) {
      return judge(labels, outputs);
    };
    return shard;
  }

  LossTally judge(const Labels& labels, const Outputs& outputs) const {
    LossTally tally(class_weights_.size());
    class_loss(settings_, class_weights_, labels.classes, outputs.at("classes"), tally);
    if (outputs.contains("depth"))
      depth_loss(settings_.depth, labels.log_depths, depth_grid_.area(), outputs.at("depth"), tally);
    if (outputs.contains("values")) value_loss(settings_.values, labels.values, outputs.at("values"), tally);
    return tally;
  }

  TrainSettings settings_;
  cv::Size size_;
  cv::Size depth_grid_;
  std::vector<std::optional<int>> twins_;
  bool has_sides_;
  ImageStore train_;
  ImageStore validation_;
  std::vector<float> class_weights_;
  std::vector<int> epoch_;           // The training images, each as often as its folder is repeated.
  std::vector<ValueLabels> values_;  // Of each folder.
};

}  // namespace

std::unique_ptr<Lesson> classification_lesson(const TrainingSet& set, const Network& network,
                                              const TrainSettings& settings) {
  log_info(fmt::format("reading {} images", set.train.size() + set.val.size()));
  return std::make_unique<Classification>(set, network, settings);
}

}  // namespace whimbrel
