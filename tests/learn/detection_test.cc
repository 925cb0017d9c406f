#include <gmock/gmock.h>

#include "whimbrel/learn/detection/loss.h"
#include "whimbrel/learn/detection/settings.h"

namespace whimbrel {
namespace {

// Descends the loss, in steps of bounded size as Adam does, with the outputs themselves as the weights, and
// returns what they then show.
std::vector<Detection> learn_by_heart(const ModelInfo& info, const Annotations& labels) {
  const int channels = detector_channels(2, info.anchors_px.size(), 2);
  std::vector<float> outputs(static_cast<size_t>(channels) * (96 + 24));
  const auto slots = [&](std::vector<float>& values) {
    return slots_of({{values.data(), {6, 4}}, {&values[static_cast<size_t>(channels) * 24], {12, 8}}}, info);
  };
  for (int step = 0; step < 400; ++step) {
    std::vector<float> gradient = outputs;
    info.anchors_px.empty() ? aligned_loss(slots(gradient), labels, 2, 30)
                            : anchor_loss(slots(gradient), labels, 2);
    for (size_t i = 0; i < outputs.size(); ++i)
      outputs[i] -= 0.05F * (1 - static_cast<float>(step) / 400) * std::clamp(1e3F * gradient[i], -1.F, 1.F);
  }
  std::vector<Detection> found = find_objects(slots(outputs), info, info.input_size, 0.4F);
  std::ranges::sort(found, {}, [](const Detection& one) { return one.box.left; });
  return found;
}

TEST(DetectionLoss, LeadsToTheLabels) {
  // A large object, one inside it, and one that covers no cell's centre.
  const Annotations labels{{{{3, 5, 60, 58}, 1}, {{20, 20, 41, 33}, 0}, {{77, 13, 83, 19}, 1}}};
  ModelInfo info{.classes = {"a", "b"}, .input_size = {96, 64}};
  for (const char* form : {"anchor-free", "anchors"}) {
    const std::vector<Detection> found = learn_by_heart(info, labels);
    ASSERT_EQ(found.size(), 3U) << form;
    for (size_t i = 0; i < found.size(); ++i) {
      EXPECT_EQ(found[i].label, labels.objects[i].label);
      EXPECT_GT(intersection_over_union(found[i].box, labels.objects[i].box), 0.9) << form << " " << i;
    }
    info.anchors_px = {{8, 8}, {16, 10}, {30, 30}, {60, 40}};
  }
}

TEST(DetectionLoss, HoldsNothingAgainstWhatIsIgnored) {
  const ModelInfo info{.classes = {"a"}, .input_size = {32, 32}};
  for (const Annotations& labels : {Annotations(), Annotations{.ignored = {{{0, 0, 32, 32}}}}}) {
    std::vector<float> outputs = {-0.7F, -0.7F, -0.7F, -0.7F, 3};
    EXPECT_EQ(aligned_loss(slots_of({{outputs.data(), {1, 1}}}, info), labels, 1, 30) == 0,
              !labels.ignored.empty());
    EXPECT_EQ(outputs[4] == 0, !labels.ignored.empty());
  }
}

TEST(Anchors, AreTheMeansOfTheClusters) {
  EXPECT_THAT(fit_anchors({{100, 20}, {9, 10}, {20, 110}, {11, 10}, {120, 20}, {20, 130}}, 3),
              testing::ElementsAre(cv::Size2f(10, 10), cv::Size2f(110, 20), cv::Size2f(20, 120)));
}

TEST(DetectorRecipes, AreThePublishedNetworks) {
  const auto convolutions = [](const Network& network) {
    return std::ranges::count(network.nodes, Node::Op::kConv, &Node::op);
  };
  const auto network_of = [](const char* name) {
    return detector_network_of(Config::load(find_resource("recipes", name, ".yaml"), "recipes"), {416, 416},
                               80);
  };
  const Network tiny = network_of("detect-yolov3-tiny");
  // Darknet's yolov3-tiny.weights has 35,434,956 bytes, of which 20 are its header.
  EXPECT_EQ(tiny.weight_count(), (35'434'956U - 20) / 4);
  EXPECT_EQ(tiny.shape_of(tiny.outputs.at("large")), (Dimensions{255, 13, 13}));
  EXPECT_EQ(convolutions(network_of("detect-paper")), convolutions(tiny) + 1);
}

}  // namespace
}  // namespace whimbrel
