#include "whimbrel/lab/object_boxes.h"

#include <gtest/gtest.h>

#include "support/boxes.h"

namespace whimbrel {
namespace {

const Pinhole kLens{200, 100, kPi / 2};
const Pose kEye{{0, 0, 10}};

// Its front is 40 pixels wide and 20 high, in the middle of the frame.
const Object kCarton = box_object({5, -1, 9.5F}, {6, 1, 10.5F}, Kind::kBox);

std::vector<ObjectBox> boxes_in(std::vector<Object> things, int supersampling = 1) {
  const World world = world_with(std::move(things));
  const Rendering frame =
      render(Scene(world), world.light, kEye, {.lens = kLens, .supersampling = supersampling});
  return object_boxes(world, Kind::kBox, kEye, kLens, frame);
}

TEST(ObjectBoxes, FitAnObjectInPlainView) {
  for (const int supersampling : {1, 2}) {
    const std::vector<ObjectBox> boxes = boxes_in({kCarton}, supersampling);
    ASSERT_EQ(boxes.size(), 1);
    EXPECT_EQ(intersection_over_union(boxes[0].box, {80, 40, 120, 60}), 1);
    EXPECT_NEAR(boxes[0].visible_share, 1, 0.01);
    EXPECT_NEAR(boxes[0].nearest_m, 5, 1e-3);
  }
}

TEST(ObjectBoxes, CoverOnlyWhatIsSeen) {
  const std::vector<ObjectBox> boxes = boxes_in({kCarton, box_object({2.5F, -0.3F, 0}, {2.501F, 5, 20})});
  ASSERT_EQ(boxes.size(), 1);
  EXPECT_EQ(intersection_over_union(boxes[0].box, {112, 40, 120, 60}), 1);
  EXPECT_NEAR(boxes[0].visible_share, 0.2, 0.01);
  EXPECT_TRUE(labels_of(boxes, {}).empty());
  EXPECT_EQ(crowds_of(boxes, {}).size(), 1);
  EXPECT_TRUE(boxes_in({kCarton, box_object({2, -5, 0}, {3, 5, 20})}).empty());
}

TEST(ObjectBoxes, TheEdgeOfTheFrameHidesNothing) {
  const std::vector<ObjectBox> boxes = boxes_in({box_object({-3, 1, 9.5F}, {2, 2, 10.5F}, Kind::kBox)});
  ASSERT_EQ(boxes.size(), 1);
  EXPECT_EQ(boxes[0].box.left, 0);
  EXPECT_NEAR(boxes[0].visible_share, 1, 0.03);
}

}  // namespace
}  // namespace whimbrel
