#include "whimbrel/lab/collection.h"

#include <fmt/format.h>

#include <ranges>

#include "whimbrel/cluster/deal.h"
#include "whimbrel/cluster/ranks.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/lab/journal.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel {

CameraOptions draw_camera(const Pinhole& lens, Random random) {
  return {.lens = lens,
          .exposure = random.log_uniform(0.6, 1.7),
          .noise = random.log_uniform(0.7, 4),
          .blur_px = random.uniform(0, 0.7),
          .shutter_s = random.uniform(0.002, 0.02),
          .vignette = random.uniform(0, 0.5)};
}

size_t collect_worlds(const Job& job, DatasetDescription description, int count, int per_world,
                      const std::function<void(SampleGroup& group, int wanted)>& fill) {
  if (job.camera_source && cluster::size() > 1)
    throw InputError("ranks cannot share Gazebo's camera; collect from it with one process");
  const auto held = hold_if_file(job.scenario.world);
  if (const uint64_t scenery = fingerprint_of_scenery(job.scenario); scenery != 0)
    description.settings += fmt::format("scenery: {:016x}\n", scenery);
  const int worlds = (count + per_world - 1) / per_world;
  std::optional<DatasetWriter> writer;
  std::vector<int> missing;
  if (cluster::leads()) {
    writer.emplace(job.data, description, job.overwrite);
    std::ranges::copy_if(std::views::iota(0, worlds), std::back_inserter(missing),
                         [&](int index) { return !writer->has_group(index); });
    if (std::ssize(missing) < worlds)
      log_info(fmt::format("resuming: {} of {} worlds are collected", worlds - missing.size(), worlds));
  }
  cluster::wait_for_all();
  if (!fs::exists(job.data / kDescriptionFile))
    throw InputError("rank {} cannot see {}; choose an --out that all machines share", cluster::rank(),
                     job.data.string());

  Progress progress("collecting", worlds, worlds - missing.size());
  const auto collect_world = [&](int index) {
    SampleGroup group{index,
                      index % 10 == 1   ? Split::kVal
                      : index % 10 == 2 ? Split::kTest
                                        : Split::kTrain,
                      job.seed};
    fill(group, std::min(per_world, count - index * per_world));
    return write_samples(job.data, description, group);
  };
  const auto record = [&](int index, const std::string& rows) {
    writer->record(index, rows);
    progress.advance();
  };
  if (job.camera_source) {
    for (const int index : missing) record(index, collect_world(index));
  } else {
    cluster::deal(missing, collect_world, record);
  }
  return writer ? writer->finish() : 0;
}

void check_classifier_recipe(const Config& recipe, int class_count) {
  recipe.allow_keys({"name", "skill", "credits", "camera", "collect", "network", "train", "fly", "eval"});
  check_training_recipe(recipe, class_count);
}

Summary train_and_score_classifier(const Job& job, const std::string& skill) {
  const TrainedModel trained = train_supervised(training_job_of(job, skill), job.more_data);
  const Score score = score_model(Model(trained.model.string()), job.data);
  Summary summary{{{"model", trained.model.string()},
                   {"samples", trained.record.samples},
                   {"skipped", trained.record.skipped},
                   {"accuracy", score.accuracy}},
                  fmt::format("wrote {}; {:.1f}% accuracy on {} images", trained.model.string(),
                              100 * score.accuracy, score.split),
                  trained.sections};
  summary.sections.insert(summary.sections.end(), score.sections.begin(), score.sections.end());
  return summary;
}

}  // namespace whimbrel
