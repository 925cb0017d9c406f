#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>

#include "support/files.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/learn/reinforcement/dqn.h"
#include "whimbrel/learn/reinforcement/ppo.h"

namespace whimbrel {
namespace {

Config network(const std::string& activation = "tanh") {
  return Config::parse(fmt::format("layers: [{{type: linear, units: 21, activation: {0}}}, {{type: linear, "
                                   "units: 40, activation: {0}}},"
                                   " {{name: out, type: linear, units: outputs}}]\noutputs: [out]",
                                   activation),
                       "network");
}

std::vector<float> outputs_of(const Mlp& mlp, const std::vector<float>& inputs, int width) {
  Mlp::Pass pass;
  const int rows = static_cast<int>(inputs.size()) / width;
  mlp.forward(inputs.data(), width, rows, pass);
  std::vector<float> outputs;
  for (int i = 0; i < rows; ++i) outputs.insert(outputs.end(), pass.output(i).begin(), pass.output(i).end());
  return outputs;
}

std::vector<float> noise(size_t count, Random random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

TEST(Mlp, GradientMatchesFiniteDifferencesInEveryInstructionSet) {
  constexpr int kRows = 15;
  const std::vector<float> inputs = noise(size_t{kRows} * 7, Random(0, "inputs"));
  const auto loss = [&](const Mlp& mlp) {
    double sum = 0;
    for (const float output : outputs_of(mlp, inputs, 7)) sum += 0.5 * output * output;
    return sum;
  };
  for (int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    for (const char* activation : {"tanh", "relu"}) {
      Mlp mlp(network(activation), 7, 3, 1, Random(0, "weights"));
      Mlp::Pass pass;
      mlp.forward(inputs.data(), 7, kRows, pass);
      for (int i = 0; i < kRows; ++i) std::ranges::copy(pass.output(i), pass.error(i).begin());
      AlignedFloats gradient(mlp.size());
      mlp.backward(pass, gradient);
      std::vector<float> direction = noise(mlp.size(), Random(0, "direction"));
      const Eigen::ArrayXf step = 1e-4F * Eigen::ArrayXf::Map(direction.data(), std::ssize(direction));
      mlp.move_by(step);
      const double above = loss(mlp);
      mlp.move_by(-2 * step);
      const double expected = (above - loss(mlp)) / 2;
      EXPECT_NEAR((as_array(gradient) * step).sum(), expected, 0.02 * std::abs(expected)) << activation;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Mlp, OnnxRuntimeAndAReloadGiveTheSameOutputs) {
  Mlp mlp(network(), 7, 3, 1, Random(0, "weights"));
  const TemporaryFolder folder;
  const fs::path file =
      folder.write("m.onnx", mlp.to_onnx(3, {.kind = ModelInfo::Kind::kPolicy, .input_size = {7, 1}}));
  const std::vector<float> inputs = noise(35, Random(0, "inputs"));
  EXPECT_THAT(Model(file.string()).act(inputs),
              testing::Pointwise(testing::FloatNear(1e-3F), outputs_of(mlp, inputs, 7)));
  Mlp other(network(), 7, 3, 1, Random(1, "weights"));
  other.load(file.string(), 3);
  EXPECT_EQ(outputs_of(other, inputs, 7), outputs_of(mlp, inputs, 7));
}

// Action 0 earns 1 and ends the episode. Action 1 earns nothing, but leads to a state where either earns 2.
class Patience : public Environment {
 public:
  Sizes sizes() const override { return {.copies = 1, .observations = 1, .actions = 1, .choices = 2}; }
  void restart(int /*copy*/, std::span<float> row) override { row[0] = waited_ = 0; }
  void step(std::span<const float> actions, std::span<float> rows, std::span<float> rewards,
            std::span<Ending> endings) override {
    rewards[0] = waited_ > 0 ? 2 : 1 - actions[0];
    endings[0] = rewards[0] > 0 ? Ending::kFailed : Ending::kNone;
    rows[0] = waited_ = 1;
  }

 private:
  float waited_ = 0;
};

TEST(Dqn, EveryVariantFindsTheBellmanValues) {
  for (const int variant : {0, 1, 2}) {
    const DqnSettings settings{.episodes = 1500,
                               .discount = 0.9,
                               .target_period = 50,
                               .double_q = variant == 1,
                               .dueling = variant == 2};
    Mlp mlp(network(), 1, settings.outputs(2), 0.1, Random(0, "weights"));
    Patience task;
    train_dqn(mlp, task, settings, Random(0, "dqn"), [](const DqnEpisode&) {});
    const std::vector<float> q = outputs_of(mlp, {0}, 1);
    const float shift = settings.dueling ? q[2] - (q[0] + q[1]) / 2 : 0;
    EXPECT_NEAR(q[0] + shift, 1, 0.05) << variant;
    EXPECT_NEAR(q[1] + shift, 0.9 * 2, 0.05) << variant;
  }
}

// The best action is the observation's negative.
class Mirror : public Environment {
 public:
  Sizes sizes() const override { return {.copies = kPpoCopies, .observations = 1, .actions = 1}; }
  void restart(int copy, std::span<float> row) override {
    row[0] = shown_[copy] = static_cast<float>(random_.uniform(-1, 1));
  }
  void step(std::span<const float> actions, std::span<float> /*rows*/, std::span<float> rewards,
            std::span<Ending> endings) override {
    for (int i = 0; i < kPpoCopies; ++i) rewards[i] = -std::abs(actions[i] + shown_[i]);
    std::ranges::fill(endings, Ending::kFailed);
  }

 private:
  Random random_{0, "mirror"};
  std::array<float, kPpoCopies> shown_{};
};

TEST(Ppo, FindsTheKnownBestPolicy) {
  Mlp actor(network(), 1, 1, 0.01, Random(0, "weights"));
  Mirror task;
  const std::array<Environment*, 1> tasks = {&task};
  train_ppo(actor, tasks, {.rounds = 60, .batch_size = 256, .critic = network()}, Random(0, "ppo"),
            [](double) {});
  EXPECT_THAT(outputs_of(actor, {-0.7F, 0, 0.5F}, 1),
              testing::Pointwise(testing::FloatNear(0.05F), {0.7F, 0.F, -0.5F}));
}

}  // namespace
}  // namespace whimbrel
