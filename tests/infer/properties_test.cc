#include "support/property.h"
#include "whimbrel/core/random.h"
#include "whimbrel/infer/detect.h"

namespace whimbrel {
namespace {

// A detector with one small output map, all of whose logits say that nothing is there.
struct AnyDetector {
  explicit AnyDetector(bool anchored) {
    if (anchored) info.anchors_px = {{10, 20}, {30, 15}};
    values.assign(detector_channels(2, info.anchors_px.size(), 1) * grid.area(), -30);
    slots = slots_of({{values.data(), grid}}, info);
  }

  cv::Size grid{any_integer(1, 6), any_integer(1, 6)};
  cv::Size image{any_integer(8, 2000), any_integer(8, 2000)};
  ModelInfo info{.kind = ModelInfo::Kind::kDetector, .classes = {"a", "b"}, .input_size = grid * 16};
  std::vector<float> values;
  std::vector<Slot> slots;
};

bool same(const Detection& a, const Detection& b) {
  return a.label == b.label && a.score == b.score && intersection_over_union(a.box, b.box) > 0.5F;
}

RC_GTEST_PROP(AnyOutput, GivesBoxesInTheImageAndTheBestFirst, (bool anchored)) {
  AnyDetector detector(anchored);
  Random random(any_integer(0, 1000), "logits");
  for (float& value : detector.values) value = static_cast<float>(random.normal(0, 2));
  for (int i = 0; i < 8; ++i)
    detector.values.at(any_integer(0, detector.values.size() - 1)) = static_cast<float>(any_wild_number(99));
  const auto least = static_cast<float>(any_number(0.01, 0.9));
  const std::vector<Detection> objects = find_objects(detector.slots, detector.info, detector.image, least);
  RC_ASSERT(std::ranges::is_sorted(objects, std::greater(), &Detection::score));
  for (const auto& [box, label, score] : objects) {
    RC_ASSERT(score >= least && score <= 1 && label >= 0 && label < 2);
    RC_ASSERT(box.left >= 0 && box.left <= box.right && box.right <= detector.image.width);
    RC_ASSERT(box.top >= 0 && box.top <= box.bottom && box.bottom <= detector.image.height);
  }
  // Raising the threshold only shortens the list.
  const std::vector<Detection> fewer =
      find_objects(detector.slots, detector.info, detector.image, least + 0.05F);
  RC_ASSERT(fewer.size() <= objects.size() && std::equal(fewer.begin(), fewer.end(), objects.begin(), same));
}

RC_GTEST_PROP(AnyBox, ThatManyCellsSeeIsFoundOnceAndInItsPlace, ()) {
  const AnyDetector detector(false);
  const auto share = [](double low, double high) { return static_cast<float>(any_number(low, high)); };
  const Box shares{share(0, 0.3), share(0, 0.3), share(0.7, 1), share(0.7, 1)};
  const Box box = shares.scaled(detector.info.input_size.width, detector.info.input_size.height);
  const int label = any_integer(0, 1);
  for (const Slot& slot : detector.slots) {
    const auto [x, y] = slot.centre_px;
    const std::array reaches_px = {x - box.left, y - box.top, box.right - x, box.bottom - y};
    if (std::ranges::min(reaches_px) < 0) continue;
    for (int edge = 0; edge < 4; ++edge) slot[edge] = std::log((reaches_px.at(edge) / 16 + 1) / 3);
    slot[Slot::kBoxChannels + label] = share(0, 5);
  }
  RC_PRE(std::ranges::max(detector.values) >= 0);
  const std::vector<Detection> objects = find_objects(detector.slots, detector.info, detector.image, 0.25F);
  RC_ASSERT(objects.size() == 1U && objects[0].label == label);
  RC_ASSERT(intersection_over_union(objects[0].box,
                                    shares.scaled(detector.image.width, detector.image.height)) > 0.999F);
}

}  // namespace
}  // namespace whimbrel
