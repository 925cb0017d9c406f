#include <fmt/format.h>

#include <numeric>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/trail/lab.h"
#include "whimbrel/lab/trail/views.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel::trail {
namespace {

// The pictures of one forest. No forest is in two splits, so no stretch of trail is.
struct Batch {
  Split split;
  int first;  // Its first picture's number within the split.
  int count;
};

// The recipe's `collect:` key.
struct Plan {
  std::vector<Batch> batches;
  double free_share = 0;
  double plain_share = 0;

  explicit Plan(const Job& job) {
    const Config config = job.recipe["collect"];
    config.allow_keys(
        {"counts", "per_world", "free_share", "plain_share", "supersampled_share", "depth_grid"});
    config.read("free_share", free_share, 0, 1);
    config.read("plain_share", plain_share, 0, 1);
    int per_world = 60;
    config.read("per_world", per_world, 1, 10'000);
    const std::vector<double> counts = config["counts"].numbers(3, 1, 1e8);
    const double all = std::accumulate(counts.begin(), counts.end(), 0.0);
    const int total = job.count.value_or(static_cast<int>(all));
    const auto scaled = [&](double count) {
      return std::max(static_cast<int>(count * total / all), total >= 3 ? 1 : 0);
    };
    const int val = scaled(counts[1]);
    const int test = std::min(scaled(counts[2]), total - val - 1);
    for (const auto& [split, count] :
         {std::pair(Split::kTrain, total - val - test), {Split::kVal, val}, {Split::kTest, test}}) {
      for (int first = 0; first < count; first += per_world)
        batches.push_back({split, first, std::min(per_world, count - first)});
    }
  }
};

// Validation and test pictures are all the rig's, in forests such as are flown in.
SampleGroup photograph(const Job& job, const Plan& plan, const Shooting& shooting, int index) {
  const Batch& batch = plan.batches[index];
  const bool training = batch.split == Split::kTrain;
  Random random = training_stream(job.seed, index);
  ForestOptions options = kStretch;
  options.plain = training && random.chance(plan.plain_share);
  const Photos& photos = photos_in(job.scenario.textures);
  const Photographer photographer(generate_forest(options, random.fork("world"), photos), job.scenario.light,
                                  photos);
  SampleGroup group{index, batch.split, job.seed, options.plain ? "plain forest" : kForest};
  for (int i = 0; i < batch.count; ++i) {
    const Random stream = random.fork("sample", i);
    group.samples.push_back(
        training && random.chance(plan.free_share)
            ? photographer.free_view(shooting, stream)
            : photographer.rig_view(shooting, static_cast<Class>((batch.first + i) % 3), stream));
  }
  return group;
}

}  // namespace

Summary collect(const Job& job) {
  if (job.camera_source || (!job.scenario.world.empty() && job.scenario.world != kForest)) {
    throw InputError(
        "only a generated forest says where its trail runs, so `trail` collects there alone; leave out "
        "--world and --vehicle");
  }
  const Plan plan(job);
  const Shooting shooting(job.recipe);
  const Photos& photos = photos_in(job.scenario.textures);
  const std::string settings =
      fmt::format("{}samples: {}\nlight: {}\nphotos: {}\nlevelled: {}\nframe_width: {}\n",
                  job.recipe["collect"].dump(), job.count.value_or(0), job.scenario.light,
                  photos.textures.size() + photos.panoramas.size(), shooting.levelled, shooting.lens.width);
  const DatasetDescription description{
      .skill = "trail",
      .classes = {kClassNames.begin(), kClassNames.end()},
      .lens = {shooting.size.width, shooting.size.height, shooting.lens.horizontal_fov_rad},
      .seed = job.seed,
      .settings = settings,
      .extra_columns = view_columns()};
  const int worlds = static_cast<int>(plan.batches.size());
  const size_t samples = collect_worlds(job, description, worlds, 1, [&](SampleGroup& group, int /*wanted*/) {
    group = photograph(job, plan, shooting, group.index);
  });
  return {{{"samples", samples}, {"worlds", worlds}},
          fmt::format("{} samples in {}", samples, job.data.string())};
}

}  // namespace whimbrel::trail
