#include "whimbrel/report/overlay.h"

#include <gtest/gtest.h>

namespace whimbrel {
namespace {

TEST(Overlay, DrawsBoxesAtTheirSharesOfTheFrame) {
  cv::Mat_<cv::Vec3b> bgr = cv::Mat::zeros(400, 800, CV_8UC3);
  draw_decision(bgr, {}, {.boxes = {{"box", 0.9F, {0.625F, 0.25F, 0.875F, 0.75F}}}}, 0);
  for (const cv::Point edge : {cv::Point(500, 200), {699, 200}, {650, 100}, {650, 299}})
    EXPECT_NE(bgr(edge), cv::Vec3b());
  EXPECT_EQ(bgr(200, 600), cv::Vec3b());
}

}  // namespace
}  // namespace whimbrel
