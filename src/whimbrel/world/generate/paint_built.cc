// Pictures of what people make: masonry, cladding, windows, doors and signs.

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "whimbrel/world/generate/canvas.h"

namespace whimbrel {
namespace {

constexpr int kSide = Canvas::kSide;

struct Courses {
  int rows = 1;
  int columns = 1;
  double stagger = 0;  // Of every other row, as a share of a piece.
  double spread = 0.1;
  double lap = 0;  // How dark the shadow of the row above is.
  int joint_px = 1;
  cv::Scalar colour = {170, 170, 170, 255};
  cv::Scalar joint = {95, 95, 95, 255};
};

void lay(Canvas& canvas, const Courses& courses) {
  cv::Mat1f shadow(kSide, kSide);
  canvas.image = courses.joint;
  for (int row = 0; row < courses.rows; ++row) {
    const int top = row * kSide / courses.rows;
    const int bottom = (row + 1) * kSide / courses.rows;
    for (int y = top; y < bottom; ++y) shadow.row(y) = 0.3 - std::pow(1.0 * (bottom - y) / (bottom - top), 2);
    for (int column = 0; column < courses.columns; ++column) {
      const double start = column + row % 2 * courses.stagger;
      const int left = static_cast<int>(start * kSide / courses.columns);
      const int right = static_cast<int>((start + 1) * kSide / courses.columns);
      const cv::Rect piece(left, top, right - left - courses.joint_px, bottom - top - courses.joint_px);
      const cv::Scalar colour = canvas.vary(courses.colour, courses.spread);
      for (const int wrap : {0, kSide}) cv::rectangle(canvas.image, piece - cv::Point(wrap, 0), colour, -1);
    }
  }
  canvas.shade(shadow, courses.lap);
  canvas.mottle(4, 4, 0.85, 0.09);
}

// Alpha below one marks glass. Blinds and curtains behind it differ from one window to the next.
void glaze(Canvas& canvas, const cv::Rect& pane, const cv::Scalar& glass, double curtained) {
  cv::rectangle(canvas.image, pane, canvas.vary(glass, 0.35), -1);
  if (!canvas.random.chance(curtained)) return;
  cv::Rect curtain = pane;
  (canvas.random.chance(0.5) ? curtain.height : curtain.width) *= canvas.random.uniform(0.2, 0.9);
  cv::rectangle(canvas.image, curtain, canvas.vary(canvas.grey(90, 190, 190), 0.3), -1);
}

cv::Scalar glass_colour(Canvas& canvas) {
  const double level = canvas.random.uniform(18, 70);
  return {level, level * canvas.random.uniform(1, 1.3), level * canvas.random.uniform(1, 1.6),
          canvas.random.uniform(40, 170)};
}

void paint_windows(Canvas& canvas) {
  constexpr int kCell = kSide / kWindowsPerSide;
  Random& random = canvas.random;
  const cv::Scalar frame =
      random.chance(0.55) ? canvas.grey(200, 250) : canvas.vary(canvas.grey(25, 130), 0.6);
  const cv::Scalar glass = glass_colour(canvas);
  const int border = random.integer(2, 7);
  const int across = random.integer(1, 3);
  const int down = random.integer(1, 3);
  canvas.image = frame;
  for (int i = 0; i < kWindowsPerSide * kWindowsPerSide; ++i) {
    cv::Mat cell =
        canvas.image(cv::Rect(i % kWindowsPerSide * kCell, i / kWindowsPerSide * kCell, kCell, kCell));
    const cv::Point corner(i % kWindowsPerSide * kCell + border, i / kWindowsPerSide * kCell + border);
    glaze(canvas, {corner, cv::Size(kCell - 2 * border, kCell - 2 * border - 2)}, glass, 0.5);
    for (int bar = 1; bar < across; ++bar)
      cell.colRange(bar * kCell / across - 1, bar * kCell / across + 1) = frame;
    for (int bar = 1; bar < down; ++bar)
      cell.rowRange(bar * kCell / down - 1, bar * kCell / down + 1) = frame;
    cell.rowRange(kCell - 2, kCell) = frame * 0.45 + cv::Scalar(0, 0, 0, 255);
  }
}

void paint_facade(Canvas& canvas) {
  Random& random = canvas.random;
  const int bay = random.chance(0.6) ? 32 : 64;
  const int pier = random.chance(0.65) ? random.integer(1, 3) : bay / 3;
  const int spandrel = random.integer(3, 30);
  const cv::Scalar glass = glass_colour(canvas).mul({1.3, 1.5, 1.6, 0.6});
  canvas.image = canvas.vary(canvas.grey(50, 220), 0.3);
  for (int y = 0; y < kSide; y += kSide / 4) {
    for (int x = 0; x < kSide; x += bay) glaze(canvas, {x, y + 2, bay - pier, 62 - spandrel}, glass, 0.2);
  }
}

void paint_door(Canvas& canvas) {
  const cv::Scalar colour = canvas.vary(canvas.any_colour().mul({0.7, 0.6, 0.6, 1}), 0.3);
  canvas.image = canvas.grey(40, 240);
  cv::rectangle(canvas.image, {18, 9, 220, 247}, colour, -1);
  const int rows = canvas.random.integer(1, 4);
  for (int i = 0; i < 2 * rows; ++i) {
    const cv::Rect panel(42 + i % 2 * 96, 26 + i / 2 * 220 / rows, 76, 220 / rows - 18);
    cv::rectangle(canvas.image, panel, colour.mul({0.6, 0.6, 0.6, 1}), 4);
    if (i < 2 && rows % 2 == 1) glaze(canvas, panel, {35, 42, 50, 90}, 0);
  }
  cv::rectangle(canvas.image, {205, 135, 24, 6}, canvas.grey(160, 240), -1);
}

// Signs, advertisements and graffiti: shapes and lettering.
void paint_poster(Canvas& canvas) {
  Random& random = canvas.random;
  canvas.image = canvas.any_colour();
  for (int shapes = random.integer(1, 14); shapes > 0; --shapes) {
    const cv::Point at = canvas.any_point();
    const cv::Point to = canvas.any_point();
    const cv::Scalar colour = canvas.any_colour();
    const int form = random.integer(0, 2);
    if (form == 0) cv::rectangle(canvas.image, at, to, colour, -1);
    if (form == 1) cv::circle(canvas.image, at, to.x / 4, colour, -1);
    if (form == 2) cv::line(canvas.image, at, to, colour, random.integer(2, 16));
  }
  for (int y = random.integer(50, 120); y < kSide; y += random.integer(50, 110)) {
    std::string word(random.integer(3, 7), ' ');
    for (char& letter : word) letter = static_cast<char>(random.integer('A', 'Z'));
    cv::putText(canvas.image, word, {12, y}, cv::FONT_HERSHEY_DUPLEX, 1.7, canvas.any_colour(), 4);
  }
  canvas.mottle(4, 4, 0.7, 0.08);
}

// Shelves with boxes and books on them.
void paint_goods(Canvas& canvas) {
  canvas.image = canvas.grey(15, 90);
  const cv::Scalar board = canvas.any_colour();
  const int widest = canvas.random.integer(12, 80);
  for (int y = 64; y <= kSide; y += 64) {
    for (int x = 0; x < kSide;) {
      const cv::Size size{canvas.random.integer(5, widest), canvas.random.integer(15, 56)};
      const cv::Scalar colour =
          canvas.random.chance(0.5) ? canvas.any_colour() : cv::Scalar(170, 135, 95, 255);
      cv::rectangle(canvas.image, {{x, y - size.height}, size}, canvas.vary(colour, 0.2), -1);
      x += size.width + canvas.random.integer(1, widest / 3);
    }
    canvas.image.rowRange(y - 5, y) = board;
  }
}

// Pickets, bars or wire mesh.
void paint_railings(Canvas& canvas) {
  canvas.image = cv::Scalar(170, 170, 170, 0);
  const int step = 16 << canvas.random.integer(0, 1);
  const bool wire = canvas.random.chance(0.3);
  const int width = wire ? 3 : canvas.random.integer(4, step * 3 / 4);
  for (int x = -kSide; x < 2 * kSide; x += step) {
    for (const int lean : {-kSide, kSide}) {
      cv::line(canvas.image, {x, 0}, {x + (wire ? lean : 0), kSide}, canvas.grey(150, 190), width);
    }
  }
  for (const int y : {30, 210}) canvas.image.rowRange(y, y + width / 2 + 4) = canvas.grey(130, 170);
}

}  // namespace

void paint_built(Canvas& canvas, Pattern pattern) {
  Random& random = canvas.random;
  const double spread = random.uniform(0.03, 0.28);
  const int count = random.integer(2, 5);
  switch (pattern) {
    case Pattern::kBrick: {
      const std::array<cv::Scalar, 6> clays = {{{160, 80, 58, 255},
                                                {135, 66, 52, 255},
                                                {185, 112, 78, 255},
                                                {200, 170, 120, 255},
                                                {105, 78, 68, 255},
                                                {150, 142, 135, 255}}};
      return lay(canvas,
                 {16, 5, 0.5, spread, 0, 2, canvas.vary(random.pick(clays), 0.2), canvas.grey(80, 210)});
    }
    case Pattern::kStone:
      lay(canvas, {2 * count, count + 1, random.uniform(0.3, 0.6), spread, 0.1, random.integer(1, 4)});
      return canvas.mottle(16, 16, 0.7, 0.12);
    case Pattern::kSiding:
      return lay(canvas, {4 * count, 1, 0.4, spread / 4, random.uniform(0.1, 0.4)});
    case Pattern::kConcrete:
      lay(canvas, {count / 2, random.integer(1, 2), 0, spread / 3});
      return canvas.mottle(16, 2, 0.7, 0.07);
    case Pattern::kCorrugated:
      lay(canvas, {4 * count, 1, 0, spread / 6, random.uniform(0.2, 0.55), 0});
      canvas.image = canvas.image.t();
      return;
    case Pattern::kPlanks:
      lay(canvas, {3 * count, 1, 0.5, spread, 0, random.integer(1, 2)});
      canvas.mottle(2, 64, 0.7, 0.12);
      if (random.chance(0.6)) canvas.image = canvas.image.t();
      return;
    case Pattern::kRoofTiles:
      return lay(canvas, {2 * count + 2, random.integer(6, 12), count % 2 * 0.5, spread, 0.45});
    case Pattern::kPaving:
      return lay(canvas, {2 * count, 2 * count, count % 2 * 0.5, spread * 0.7, 0, random.integer(1, 2)});
    case Pattern::kWindows:
      return paint_windows(canvas);
    case Pattern::kFacade:
      return paint_facade(canvas);
    case Pattern::kDoor:
      return paint_door(canvas);
    case Pattern::kPoster:
      return paint_poster(canvas);
    case Pattern::kGoods:
      return paint_goods(canvas);
    case Pattern::kRailings:
      return paint_railings(canvas);
    default:
      return;
  }
}

}  // namespace whimbrel
