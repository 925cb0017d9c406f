#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/learn/loss.h"
#include "whimbrel/learn/onnx_file.h"

namespace whimbrel {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

Network network_of(const std::string& layers, const Dimensions& input, int outputs = 3) {
  return Network::parse(Config::parse("outputs: [out]\nlayers: [" + layers + "]", "net.yaml"), input,
                        outputs);
}

// 3 tanh((x - 1) / 2 + 2 y) + 0.5
std::string policy_bytes(float bias = 0.5) {
  const Network network = network_of(
      "{name: h, type: linear, units: 1, activation: tanh}, {name: out, type: linear, units: outputs}", {2},
      1);
  Weights weights(network.weight_count());
  std::ranges::copy(std::vector<float>{1, 2}, network.slice(weights, "h.weight").begin());
  network.slice(weights, "out.weight")[0] = 3;
  network.slice(weights, "out.bias")[0] = bias;
  return to_onnx(network, weights, {{1, 0}, {0.5, 1}},
                 {.kind = ModelInfo::Kind::kPolicy, .skill = "hop", .input_size = {2, 1}});
}

TEST(Network, TheStudysHasTheSizeThatKerasGives) {
  const std::string block = "{type: conv, filters: 32, padding: valid, activation: relu}, {type: max_pool}, ";
  const Network network = network_of(
      block + block + "{type: linear, units: 128}, {name: out, type: linear, units: outputs}", {3, 200, 200});
  EXPECT_EQ(network.weight_count(), 896 + 9248 + (48 * 48 * 32 + 1) * 128 + 387);
  EXPECT_EQ(network.multiply_adds(), 198 * 198 * 864 + 97 * 97 * 9216 + 48 * 48 * 32 * 128 + 384);
}

TEST(Network, MistakesNameTheirCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{name: out, type: cnov}", "did you mean 'conv'"},
      {"{name: out, type: conv, filter: 3}", "did you mean 'filters'"},
      {"{name: out, type: conv, filters: 4, groups: 2}", "must divide"},
      {"{name: out, type: conv, filters: 4, from: out}", "layers[0].from"},
      {"{name: out, type: max_pool, kernel: 9}", "does not fit"},
      {"{name: a, type: max_pool}, {name: out, type: add, from: [input, a]}", "cannot combine"},
      {"{name: a, type: max_pool}, {name: out, type: concat, from: [input, a]}", "cannot join"},
      {"{type: flatten}, {name: out, type: upsample}", "needs a map"},
      {"{name: out, type: flatten}, {name: out, type: flatten}", "taken"},
      {"{type: linear, units: 60000}, {name: out, type: linear, units: 60000}", "make it smaller"}};
  for (const auto& [layers, cause] : cases) {
    EXPECT_THAT(input_error_of([&] { network_of(layers, {3, 8, 8}); }),
                testing::AllOf(HasSubstr("net.yaml:2"), HasSubstr(cause)));
  }
}

TEST(ModelFile, APolicyComputesWhatItsWeightsSay) {
  const TemporaryFolder folder;
  const std::string file = folder.write("policy.onnx", policy_bytes());
  const Model model(file);
  EXPECT_THAT(model.act(std::vector<float>{1, 0, 2, -0.5}),
              ElementsAre(FloatNear(0.5, 1e-5), FloatNear(3 * std::tanh(-0.5F) + 0.5F, 1e-5)));
  EXPECT_THAT(input_error_of([&] { model.act(std::vector<float>(3)); }), HasSubstr("takes 2 numbers"));
  EXPECT_THAT(input_error_of([&] { model.predict(cv::Mat(4, 4, CV_8UC3)); }),
              HasSubstr("is a control policy"));
  EXPECT_THAT(read_onnx(file).arrays.at("h.weight").values, ElementsAre(1, 2));
}

TEST(ModelFile, BadFilesAreRefused) {
  const TemporaryFolder folder;
  const auto refusal = [&](const std::string& bytes) {
    return input_error_of([&] { Model(folder.write("bad.onnx", bytes).string()); });
  };
  std::string bytes = policy_bytes();
  for (size_t size = 0; size < bytes.size(); size += 7)
    ASSERT_THAT(refusal(bytes.substr(0, size)), HasSubstr("bad.onnx"));
  EXPECT_THAT(refusal(policy_bytes(NAN)), HasSubstr("NaN"));
  const size_t key = bytes.find("whimbrel_format");
  bytes[bytes.find('1', key)] = '2';
  EXPECT_THAT(refusal(bytes), HasSubstr("newer"));
  bytes[key] = 'x';
  EXPECT_THAT(refusal(bytes), HasSubstr("without Whimbrel's metadata"));
}

// `loss` replaces the outputs by their gradient and returns the loss.
template <class Loss>
void expect_true_gradient(const std::vector<float>& outputs, size_t checked, Loss loss) {
  std::vector<float> gradient = outputs;
  loss(gradient);
  for (size_t i = 0; i < checked; ++i) {
    std::vector<float> above = outputs;
    std::vector<float> below = outputs;
    above[i] += 0.01F;
    below[i] -= 0.01F;
    EXPECT_NEAR(gradient[i], (loss(above) - loss(below)) / 0.02, 1e-3) << i;
  }
}

TEST(Loss, GradientsMatchFiniteDifferences) {
  const TrainSettings settings{.class_weight = 0.7,
                               .label_smoothing = 0.1,
                               .depth = {.weight = 2, .near_weight = 3, .too_far_weight = 1.5}};
  expect_true_gradient({0.3, -1, 2, 5, 0, 1}, 6, [&](std::vector<float>& logits) {
    LossTally tally(3);
    class_loss(settings, std::vector<float>{1, 2, 0.5}, std::vector{1, 2}, logits, tally);
    return tally.loss;
  });
  expect_true_gradient({2, 0, 5, 1, 0, 0, 0, 0}, 4, [&](std::vector<float>& maps) {
    LossTally tally;
    depth_loss(settings.depth, std::vector<float>{1, 1, 4, NAN}, 4, maps, tally);
    return tally.loss;
  });
}

TEST(Loss, TheScaleSettlesAtTheError) {
  std::vector<float> maps = {1.5, 1.5, std::log(0.45F), std::log(0.55F)};
  LossTally tally;
  depth_loss({}, std::vector<float>{1, 1}, 2, maps, tally);
  EXPECT_LT(maps[2], 0);
  EXPECT_GT(maps[3], 0);
}

TEST(LossTally, BalancedAccuracyIgnoresAbsentClasses) {
  LossTally tally;
  tally.confusion = {{8, 0, 0}, {1, 1, 0}, {0, 0, 0}};
  EXPECT_DOUBLE_EQ(tally.metrics().accuracy, 0.9);
  EXPECT_DOUBLE_EQ(tally.metrics().balanced_accuracy, 0.75);
}

TEST(Schedule, WarmsUpAndDecays) {
  const TrainSettings settings{.warmup = 0.2};
  EXPECT_NEAR(settings.schedule(100, 1000), 0.5, 0.01);
  EXPECT_NEAR(settings.schedule(200, 1000), 1, 0.01);
  EXPECT_NEAR(settings.schedule(600, 1000), 0.5, 0.01);
  EXPECT_NEAR(settings.schedule(999, 1000), 0, 0.01);
}

}  // namespace
}  // namespace whimbrel
