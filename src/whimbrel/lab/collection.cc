#include "whimbrel/lab/collection.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "whimbrel/core/progress.h"
#include "whimbrel/lab/supervised.h"

namespace whimbrel {

CameraOptions draw_camera(const Pinhole& lens, Random random) {
  return {.lens = lens,
          .exposure = random.log_uniform(0.6, 1.7),
          .noise = random.log_uniform(0.7, 4),
          .blur_px = random.uniform(0, 0.7),
          .shutter_s = random.uniform(0.002, 0.02),
          .vignette = random.uniform(0, 0.5)};
}

size_t collect_worlds(const DatasetWriter& writer, uint64_t seed, int count, int per_world,
                      const std::function<void(SampleGroup& group, int wanted)>& fill, bool in_parallel) {
  const int worlds = (count + per_world - 1) / per_world;
  Progress progress("collecting", worlds);
  const auto collect_world = [&](int index) {
    if (!writer.has_group(index)) {
      SampleGroup group{index,
                        index % 10 == 1   ? Split::kVal
                        : index % 10 == 2 ? Split::kTest
                                          : Split::kTrain,
                        seed};
      fill(group, std::min(per_world, count - index * per_world));
      writer.write(group);
    }
    progress.advance();
  };
  if (in_parallel) {
    tbb::parallel_for(
        0, worlds, [&](int index) { tbb::this_task_arena::isolate([&] { collect_world(index); }); },
        tbb::simple_partitioner());
  } else {
    for (int index = 0; index < worlds; ++index) collect_world(index);
  }
  return writer.finish();
}

void check_classifier_recipe(const Config& recipe, int class_count) {
  recipe.allow_keys({"name", "skill", "credits", "camera", "collect", "network", "train", "fly", "eval"});
  recipe["eval"].allow_keys({"flights"});
  if (recipe["eval"]["flights"]) recipe["eval"]["flights"].integer(1, 1'000'000);
  check_training_recipe(recipe, class_count);
}

Summary train_and_score_classifier(const Job& job, const std::string& skill) {
  const TrainedModel trained = train_supervised(
      {job.recipe, skill, job.data, job.out, job.init, job.epochs, job.seed, job.overwrite}, job.more_data);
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
