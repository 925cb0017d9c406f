#include "whimbrel/core/draw_boxes.h"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace whimbrel {
namespace {

// All are light enough for black text, whichever way round the channels are.
const std::array<cv::Scalar, 7> kColours = {{{60, 255, 60},
                                             {255, 120, 255},
                                             {0, 230, 255},
                                             {255, 230, 0},
                                             {255, 160, 110},
                                             {110, 160, 255},
                                             {190, 255, 190}}};

cv::Rect pixels_of(const Box& box, cv::Size picture) {
  const Box inside =
      box.within({0, 0, static_cast<float>(picture.width), static_cast<float>(picture.height)});
  if (!(inside.area() > 0)) return {};
  return {cv::Point(cvFloor(inside.left), cvFloor(inside.top)),
          cv::Point(cvCeil(inside.right), cvCeil(inside.bottom))};
}

}  // namespace

void draw_box(cv::Mat& picture, const Box& box, const std::string& name, float score) {
  const cv::Rect area = pixels_of(box, picture.size());
  if (area.empty()) return;
  const auto letters = std::accumulate(name.begin(), name.end(), 0U);
  const cv::Scalar& colour = kColours.at(letters % kColours.size());
  const double scale = std::max(1.0, std::max(picture.cols, picture.rows) / 640.0);
  const int pen = cvRound(scale);
  cv::rectangle(picture, area, colour, 2 * pen);
  // In a crowd, a tag that is wider than its box would hide the next one.
  for (const std::string& text : {fmt::format("{} {:.2f}", name, score), fmt::format("{:.2f}", score)}) {
    int descent = 0;
    const cv::Size size = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, 0.36 * scale, pen, &descent);
    if (size.width > area.width || 2 * size.height > area.height) continue;
    cv::rectangle(picture, cv::Rect(area.tl(), size + cv::Size(pen, descent + pen)), colour, cv::FILLED);
    cv::putText(picture, text, area.tl() + cv::Point(pen, size.height + pen), cv::FONT_HERSHEY_SIMPLEX,
                0.36 * scale, {}, pen, cv::LINE_AA);
    return;
  }
}

void draw_outline(cv::Mat& picture, const Box& box) {
  cv::rectangle(picture, pixels_of(box, picture.size()), cv::Scalar::all(255));
}

}  // namespace whimbrel
