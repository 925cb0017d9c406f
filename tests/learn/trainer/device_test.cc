#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "learn/trainer/stand_in_gpu.h"
#include "support/files.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/boxes/collage.h"
#include "whimbrel/data/training_set.h"
#include "whimbrel/learn/trainer/device_painter.h"
#include "whimbrel/learn/trainer/learner.h"

namespace whimbrel {
namespace {

const cv::Size kSize(64, 48);
const Augmentation kStrong{.brightness = 0.5,
                           .contrast = 0.5,
                           .gamma = 0.5,
                           .colour = 0.2,
                           .saturation = 0.5,
                           .hue_deg = 20,
                           .grey_chance = 0.2,
                           .blur_px = 1.5,
                           .sharpen = 1,
                           .noise = 0.1,
                           .vignette = 0.5,
                           .flip = true,
                           .zoom = 0.3,
                           .aspect = 0.2,
                           .shift = 0.2,
                           .rotate_deg = 20};

constexpr const char* kRecipe = R"(
camera: {width: 64, height: 48}
network:
  layers:
    - {type: standardise}
    - {type: local_contrast}
    - {name: a, type: conv, filters: 16, kernel: 4, stride: 4, batch_norm: true, activation: tanh}
    - {name: b, type: max_pool}
    - {name: c, type: average_pool, from: a}
    - {type: concat, from: [b, c]}
    - {type: position_bias}
    - {name: d, type: conv, filters: 16, groups: 2, batch_norm: true, activation: relu}
    - {type: pixel_shuffle}
    - {type: upsample}
    - {type: conv, filters: 16, stride: 4, activation: leaky_relu}
    - {name: e, type: global_pool}
    - {type: multiply, from: [d, e], activation: hard_swish}
    - {type: linear, units: 16, activation: sigmoid}
    - {type: dropout, rate: 0.2}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes]
train: {batch_size: 16, shard_size: 8, bfloat16: false, weight_decay: 0.01}
)";

cv::Mat blotches(cv::Size size, uint64_t seed) {
  cv::Mat rgb(6, 8, CV_8UC3);
  cv::RNG(seed).fill(rgb, cv::RNG::UNIFORM, 0, 256);
  cv::resize(rgb, rgb, size, 0, 0, cv::INTER_CUBIC);
  return rgb;
}

// The mean difference, in levels, of the picture on which the two painters differ most.
double worst_difference(const Shard& shard) {
  const at::Tensor painted = DevicePainter(kSize, at::Device(stand_in_gpu::kName)).paint({&shard, 1});
  const at::Tensor bytes = painted.cpu().permute({0, 2, 3, 1}).contiguous().to(at::kByte);
  double worst = 0;
  for (int64_t i = 0; i < bytes.size(0); ++i) {
    cv::Mat expected(kSize, CV_8UC3);
    shard.pictures[i].paint(expected);
    const cv::Mat found(kSize, CV_8UC3, bytes[i].data_ptr());
    worst = std::max(worst, cv::norm(found, expected, cv::NORM_L1) / (3 * kSize.area()));
  }
  return worst;
}

TEST(StandInGpu, RefusesTensorsOfTheHost) {
  const at::Tensor host = at::empty({2}).zero_();
  EXPECT_THROW(host.to(stand_in_gpu::kName).add(host), c10::Error);
}

TEST(DevicePainter, WarpsAndRecoloursAsTheProcessorDoes) {
  Shard shard;
  Random random(1, "test");
  for (int i = 0; i < 40; ++i) {
    Patch patch = Patch::whole(blotches(kSize, i), i % 2 == 0);
    patch.flip = random.chance(0.5);
    patch.warp = kStrong.draw_warp(kSize, false, random);
    patch.colours = kStrong.draw_colours(random);
    shard.pictures.push_back({{patch}});
  }
  EXPECT_LT(worst_difference(shard), 1);
}

TEST(DevicePainter, MakesCollagesAsTheProcessorDoes) {
  const Collage collage{.mosaic = 0.5, .least_zoom = 0.6, .most_zoom = 2, .stretch = 0.5, .turn_deg = 15};
  Shard shard;
  Random random(2, "test");
  const auto next = [&] { return Collage::Source{Patch::whole(blotches({96, 72}, random.bits()), false)}; };
  for (int i = 0; i < 40; ++i) shard.pictures.push_back(collage.draw(kSize, next, kStrong, {}, random).first);
  EXPECT_LT(worst_difference(shard), 2);
}

class DeviceLearner : public testing::TestWithParam<const char*> {
 protected:
  struct Run {
    TrainingState state;
    Weights gradient;
    double loss = 0;
    double validation_loss = 0;
    size_t last_bytes_sent = 0;
  };

  Task task_with(const std::string& changes) const {
    for (int i = 0; i < 30; ++i)
      write_image(folder_.path() / fmt::format("images/{}/{}.png", i % 3, i), blotches(kSize, i), false);
    TrainingSet::gather(folder_.path() / "images", {}, {}).write(folder_.path() / "set");
    return Task::load({.recipe = Config::parse(kRecipe, "").changed_by(Config::parse(changes, "")),
                       .data = folder_.path() / "set"});
  }

  // Two steps on shards of 7, 7 and 6 images.
  Run train(const Task& task, bool on_device) const {
    Run run{TrainingState::resume(task, folder_.path() / "none", false)};
    const auto learner =
        on_device ? device_learner(task, run.state, stand_in_gpu::kName) : processor_learner(task, run.state);
    const std::vector<std::vector<int>> shards = {
        {0, 3, 6, 9, 12, 15, 18}, {1, 4, 7, 10, 13, 16, 19}, {2, 5, 8, 11, 14, 17}};
    for (; run.state.step < 2; ++run.state.step) {
      const size_t sent_before = stand_in_gpu::bytes_sent;
      const auto make = [&](size_t i) {
        Shard shard = task.lesson->training_shard(shards[i], Random(0, "shard", i), 0);
        shard.dropout = Random(0, "dropout", i);
        return shard;
      };
      for (const LossTally& tally : learner->backpropagate(shards.size(), make)) run.loss += tally.loss;
      run.gradient.assign(run.state.weights.size(), 0);
      for (const Weights& part : learner->gradients())
        std::ranges::transform(run.gradient, part, run.gradient.begin(), std::plus());
      learner->descend(task.settings.learning_rate);
      run.last_bytes_sent = stand_in_gpu::bytes_sent - sent_before;
    }
    const auto validation = [&](size_t) { return task.lesson->validation_shard(std::vector{0, 1, 2}); };
    run.validation_loss = learner->evaluate(1, validation).front().loss;
    learner->store();
    return run;
  }

  TemporaryFolder folder_;
};

TEST_P(DeviceLearner, LearnsAsTheProcessorDoesWithoutSendingImagesAgain) {
  const Task task = task_with(GetParam());
  const Run expected = train(task, false);
  const Run found = train(task, true);
  const double tolerance = 0.01;
  EXPECT_NEAR(found.loss, expected.loss, 1e-3 * expected.loss);
  EXPECT_NEAR(found.validation_loss, expected.validation_loss, 1e-3 * expected.validation_loss);
  EXPECT_LT(cv::norm(found.gradient, expected.gradient), tolerance * cv::norm(expected.gradient));
  EXPECT_LE(cv::norm(found.state.first_moments, expected.state.first_moments),
            tolerance * cv::norm(expected.state.first_moments));
  EXPECT_LE(cv::norm(found.state.second_moments, expected.state.second_moments),
            tolerance * cv::norm(expected.state.second_moments));
  for (const Parameter& parameter : task.network.parameters) {
    const auto part = [&](const Weights& all) {
      return Weights(&all[parameter.offset], &all[parameter.offset] + parameter.size());
    };
    EXPECT_LE(cv::norm(part(found.state.weights), part(expected.state.weights)),
              5 * tolerance * cv::norm(part(expected.state.weights), part(task.initial_weights)))
        << parameter.name;
  }
  EXPECT_LT(found.last_bytes_sent, kSize.area() * 3);
}

INSTANTIATE_TEST_SUITE_P(Settings, DeviceLearner,
                         testing::Values("train: {optimizer: muon}", "train: {optimizer: adam}",
                                         "train: {optimizer: sgd}", "train: {optimizer: rmsprop}",
                                         "train: {optimizer: adagrad}", "train: {optimizer: adadelta}",
                                         "train: {optimizer: adamw, freeze: a}"),
                         [](const auto& setting) { return std::to_string(setting.index); });

TEST_F(DeviceLearner, StaysCloseToFloatInBfloat16) {
  Task task = task_with("train: {optimizer: muon}");
  const Run expected = train(task, false);
  task.in_bfloat16 = true;
  const Run found = train(task, true);
  EXPECT_NEAR(found.loss, expected.loss, 0.01 * expected.loss);
  EXPECT_LT(cv::norm(found.gradient, expected.gradient), 0.15 * cv::norm(expected.gradient));
}

}  // namespace
}  // namespace whimbrel
