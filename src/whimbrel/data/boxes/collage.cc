#include "whimbrel/data/boxes/collage.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace whimbrel {
namespace {

constexpr double kMosaicZoom = 0.7;  // A quarter of the canvas would hold few whole objects at the full zoom.
constexpr float kLeastSidePx = 2;

Box box_of(const cv::Rect2f& area) { return {area.x, area.y, area.x + area.width, area.y + area.height}; }

// Along one axis: the pixels of the image that are shown, and those of the tile that they fill.
std::pair<cv::Range, cv::Range> place(int image_px, double zoomed_px, int tile_px, Random& random) {
  // Often an edge of the image meets the tile's, as every edge does outside training.
  const double position = std::clamp(random.uniform(-0.25, 1.25), 0.0, 1.0);
  const int shown = std::clamp(cvRound(image_px * tile_px / zoomed_px), 1, image_px);
  const int filled = std::clamp(cvRound(zoomed_px), 1, tile_px);
  const int from = cvRound(position * (image_px - shown));
  const int to = cvRound(position * (tile_px - filled));
  return {{from, from + shown}, {to, to + filled}};
}

// Moves every label by `move`, and clips it to `window`.
template <class Move>
void transfer(const Annotations& from, Move move, const Box& window, double least_visible, Annotations& to) {
  for (const std::vector<Detection>* list : {&from.objects, &from.ignored}) {
    for (const Detection& object : *list) {
      const Box whole = move(object.box);
      const Box box = whole.within(window);
      if (box.area() == 0) continue;
      const bool taught = list == &from.objects && box.area() >= 0.999 * least_visible * whole.area() &&
                          std::min(box.width(), box.height()) >= kLeastSidePx;
      (taught ? to.objects : to.ignored).push_back({box, object.label});
    }
  }
}

// The box round a turned object lies between those round its turned box and round the turned ellipse in that.
Annotations turned(const Annotations& labels, const cv::Matx23f& matrix, cv::Size canvas,
                   double least_visible) {
  const auto half_extent = [&](float along, float across) {
    along *= std::abs(matrix(0, 0));
    across *= std::abs(matrix(0, 1));
    return (along + across + std::hypot(along, across)) / 4;
  };
  const auto move = [&](const Box& box) {
    const cv::Vec2f centre =
        matrix * cv::Vec3f((box.left + box.right - 1) / 2, (box.top + box.bottom - 1) / 2, 1) +
        cv::Vec2f(0.5F, 0.5F);
    const float x = half_extent(box.width(), box.height());
    const float y = half_extent(box.height(), box.width());
    return Box{centre[0] - x, centre[1] - y, centre[0] + x, centre[1] + y};
  };
  Annotations moved;
  transfer(labels, move, box_of(cv::Rect({}, canvas)), least_visible, moved);
  return moved;
}

// Returns false, and changes nothing, if an object's class has no mirror image.
bool mirror_classes(Annotations& labels, const std::vector<std::optional<int>>& twins) {
  if (!std::ranges::all_of(labels.objects,
                           [&](const Detection& object) { return twins[object.label].has_value(); }))
    return false;
  for (Detection& object : labels.objects) object.label = twins[object.label].value_or(object.label);
  return true;
}

std::vector<cv::Rect> tiles_of(cv::Size size, double mosaic, Random& random) {
  if (!random.chance(mosaic)) return {cv::Rect({}, size)};
  const int x = cvRound(size.width * random.uniform(0.3, 0.7));
  const int y = cvRound(size.height * random.uniform(0.3, 0.7));
  return {{0, 0, x, y},
          {x, 0, size.width - x, y},
          {0, y, x, size.height - y},
          {x, y, size.width - x, size.height - y}};
}

}  // namespace

std::pair<Picture, Annotations> Collage::draw(cv::Size size, const std::function<Source()>& next,
                                              const Augmentation& colours,
                                              const std::vector<std::optional<int>>& twins,
                                              Random& random) const {
  Picture picture;
  Annotations labels;
  const std::vector<cv::Rect> tiles = tiles_of(size, mosaic, random);
  for (const cv::Rect& tile : tiles) {
    Source source = next();
    const cv::Mat& rgb = source.whole.rgb;
    const double zoom = random.log_uniform(least_zoom, most_zoom) * (tiles.size() > 1 ? kMosaicZoom : 1);
    const double widening = std::pow(1 + stretch, random.uniform(-0.5, 0.5));
    const auto [from_x, to_x] = place(rgb.cols, size.width * zoom * widening, tile.width, random);
    const auto [from_y, to_y] = place(rgb.rows, size.height * zoom / widening, tile.height, random);
    const cv::Rect from(from_x.start, from_y.start, from_x.size(), from_y.size());
    const cv::Rect to(tile.x + to_x.start, tile.y + to_y.start, to_x.size(), to_y.size());
    const bool flips = colours.flip && random.chance(0.5) && mirror_classes(source.labels, twins);
    picture.patches.push_back(
        {rgb, source.whole.lasts, from, to, flips, std::nullopt, colours.draw_colours(random)});

    const Box shown =
        box_of(from).scaled(1.F / static_cast<float>(rgb.cols), 1.F / static_cast<float>(rgb.rows));
    const Box window = box_of(to);
    const auto x_of = [&](float share) {
      const float along = (share - shown.left) / shown.width() * window.width();
      return flips ? window.right - along : window.left + along;
    };
    const auto y_of = [&](float share) {
      return window.top + (share - shown.top) / shown.height() * window.height();
    };
    const auto move = [&](const Box& box) {
      return Box{x_of(flips ? box.right : box.left), y_of(box.top), x_of(flips ? box.left : box.right),
                 y_of(box.bottom)};
    };
    transfer(source.labels, move, window, least_visible, labels);
  }
  if (turn_deg == 0 || random.chance(0.5)) return {picture, labels};
  const cv::Point2f middle(static_cast<float>(size.width - 1) / 2, static_cast<float>(size.height - 1) / 2);
  picture.turn = cv::getRotationMatrix2D_(middle, random.uniform(-turn_deg, turn_deg), 1);
  return {picture, turned(labels, *picture.turn, size, least_visible)};
}

Collage Collage::calmed() const {
  return {0, std::sqrt(least_zoom), std::sqrt(most_zoom), stretch / 2, turn_deg / 2, least_visible};
}

}  // namespace whimbrel
