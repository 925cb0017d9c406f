// Cardboard boxes. Each gets a picture of its own, with its faces painted to scale.

#include <opencv2/imgproc.hpp>

#include "whimbrel/world/generate/rooms/interior.h"
#include "whimbrel/world/without_ipp.h"

namespace whimbrel {
namespace {

constexpr int kCell = 128;  // The picture has four cells: the top, two sides and an end.

class CartonPainter {
 public:
  CartonPainter(Designer& designer, const Point& size)
      : random_(designer), px_per_m_((kCell - 4) / size.maxCoeff()) {
    static const std::array<cv::Scalar, 6> kKraft = {
        {{186, 146, 102}, {205, 170, 125}, {160, 120, 82}, {172, 152, 126}, {214, 184, 142}, {192, 144, 92}}};
    const double make = designer.uniform();
    board_ = make < 0.84   ? designer.pick(kKraft) * designer.uniform(0.85, 1.1)
             : make < 0.96 ? cv::Scalar::all(designer.uniform(205, 240))
                           : any_colour();
    board_[3] = 255;
    ink_ = designer.chance(0.65) ? shaded(designer.uniform(0.1, 0.4)) : any_colour();
    const std::array<cv::Scalar, 7> tapes = {shaded(0.85, 195),   shaded(0.92, 170), shaded(1.13, 215),
                                             {150, 100, 55, 205}, {38, 42, 48, 245}, {228, 225, 218, 225},
                                             any_colour()};
    tape_ = designer.pick(tapes);
    tape_px_ = std::max(3, cvRound(px_per_m_ * designer.between(0.045, 0.075)));
    printed_tape_ = designer.chance(0.3);
    prints_ = make < 0.96 ? designer.integer(0, 3) : 5;
    edge_shade_ = designer.chance(0.7) ? designer.uniform(0.65, 0.95) : designer.uniform(1, 1.15);
    picture_ = board_;
  }

  // Paints a face, and gives the part of the picture that it takes.
  Eigen::AlignedBox2f paint(int cell, float width_m, float height_m) {
    const cv::Rect area(cell % 2 * kCell + 2, cell / 2 * kCell + 2, std::max(4, cvRound(width_m * px_per_m_)),
                        std::max(4, cvRound(height_m * px_per_m_)));
    face_ = picture_(area);
    face_ = shaded(random_.uniform(0.95, 1.05));
    for (int i = random_.integer(0, 5); i > 0; --i) {  // Creases and scuffs.
      const cv::Point from = any_point();
      cv::line(face_, from, (from + any_point()) / 2, shaded(random_.uniform(0.88, 1.08)), 1, cv::LINE_AA);
    }
    for (int i = random_.integer(0, cell == 0 ? prints_ / 2 : prints_); i > 0; --i) print();
    const int middle = (cell == 0 ? face_.rows : face_.cols) / 2;
    if (cell == 0) {
      cv::line(face_, {0, middle}, {face_.cols, middle}, shaded(random_.uniform(0.3, 0.8)));
      if (random_.chance(0.9)) tape({0, middle - tape_px_ / 2, face_.cols, tape_px_});
    }
    if (cell == 3)
      tape({middle - tape_px_ / 2, 0, tape_px_, cvRound(face_.rows * random_.uniform(0.15, 0.8))});
    if (random_.chance(0.12)) tape({any_point().x, 0, tape_px_, face_.rows});
    if (random_.chance(0.06)) tape({0, 0, face_.cols, tape_px_ / 2});
    double odds = cell == 0 ? 0.75 : 0.35;
    while (random_.chance(odds)) {
      label();
      odds /= 2;
    }
    cv::rectangle(face_, {0, 0, face_.cols, face_.rows}, shaded(edge_shade_));
    // The rounded lower edge lies in its own shadow.
    if (cell > 0)
      face_.rowRange(face_.rows - random_.integer(1, 2), face_.rows) = shaded(random_.uniform(0.3, 0.7));
    return {Eigen::Vector2f(area.x, area.y) / (2 * kCell),
            Eigen::Vector2f(area.br().x, area.br().y) / (2 * kCell)};
  }

  std::shared_ptr<const Texture> texture() const { return std::make_shared<Texture>(picture_); }

 private:
  // An alpha below 255 shines.
  cv::Scalar shaded(double gain, double alpha = 255) const {
    return {board_[0] * gain, board_[1] * gain, board_[2] * gain, alpha};
  }
  cv::Scalar any_colour() {
    return {random_.uniform(15, 220), random_.uniform(20, 170), random_.uniform(20, 190), 255};
  }
  cv::Point any_point() { return {random_.integer(0, face_.cols - 1), random_.integer(0, face_.rows - 1)}; }
  cv::Rect any_place(cv::Size size) {
    size = {std::clamp(size.width, 1, face_.cols), std::clamp(size.height, 1, face_.rows)};
    return {{random_.integer(0, face_.cols - size.width), random_.integer(0, face_.rows - size.height)},
            size};
  }

  void write(const cv::Rect& line, const cv::Scalar& colour) {
    std::string word(std::max(1, line.width * 10 / (9 * line.height + 1)), ' ');
    const char first = random_.chance(0.6) ? 'A' : 'a';
    for (char& letter : word)
      letter = random_.chance(0.12) ? ' ' : static_cast<char>(first + random_.integer(0, 25));
    cv::putText(face_, word, {line.x, line.br().y}, random_.integer(0, 4) * 3 / 2, line.height / 24.0, colour,
                1 + line.height / 9, cv::LINE_AA);
  }

  // Lines of small type and bar codes.
  void fine_print(const cv::Rect& block, const cv::Scalar& colour) {
    for (int y = block.y + 1; y + 2 < block.br().y;) {
      const bool bars = random_.chance(0.3);
      const int height = bars ? std::min(block.height / 4 + 1, block.br().y - y - 1) : 1;
      const int end = block.x + cvRound(block.width * random_.uniform(0.4, 0.95));
      for (int x = block.x + 2; x < end; ++x) {
        if (random_.chance(bars ? 0.5 : 0.65)) cv::line(face_, {x, y}, {x, y + height - 1}, colour);
      }
      y += height + random_.integer(1, 3);
    }
  }

  void print() {
    const int form = random_.integer(0, 9);
    const int small = std::max(4, std::min(face_.cols, face_.rows) / random_.integer(3, 7));
    const cv::Rect wide = any_place({cvRound(face_.cols * random_.uniform(0.3, 0.85)), small});
    const cv::Point middle = (wide.tl() + wide.br()) / 2;
    if (form <= 3) write(wide, ink_);
    if (form == 4) fine_print(any_place({3 * small, 2 * small}), ink_);
    if (form == 5) cv::ellipse(face_, middle, wide.size() / 2, 0, 15, 165, ink_, 1 + small / 7, cv::LINE_AA);
    if (form == 6) cv::circle(face_, middle, small * 2 / 3, ink_, random_.chance(0.5) ? -1 : 1, cv::LINE_AA);
    if (form == 7) {
      cv::rectangle(face_, random_.chance(0.5) ? wide : cv::Rect(0, wide.y, face_.cols, small), ink_, -1);
      write(wide, board_);
    }
    for (int x = wide.x; form >= 8 && x < wide.x + 3 * small; x += small + 2) {  // Handling marks.
      if (form == 8) cv::rectangle(face_, {x, wide.y, small, small}, ink_);
      cv::arrowedLine(face_, {x + small / 2, wide.br().y - 2}, {x + small / 2, wide.y + 1}, ink_,
                      1 + small / 10, cv::LINE_AA, 0, 0.45);
    }
  }

  void tape(const cv::Rect& strip) {
    cv::rectangle(face_, strip, tape_, -1);
    if (!printed_tape_) return;
    const cv::Scalar colour = any_colour();
    if (strip.width > strip.height) write({strip.x, strip.y + 1, strip.width, strip.height * 2 / 3}, colour);
    if (strip.width <= strip.height) fine_print(strip, colour);
  }

  void label() {
    const float width_px = px_per_m_ * random_.between(0.06, 0.2) + 5;
    const cv::Rect sheet = any_place({cvRound(width_px), cvRound(width_px * random_.log_uniform(0.45, 1.5))});
    const double white = random_.uniform(222, 255);
    cv::rectangle(face_, sheet,
                  random_.chance(0.87) ? cv::Scalar(white, white, white, 255) : any_colour() * 1.4, -1);
    const double grey = random_.uniform(30, 170);
    fine_print(sheet, {grey, grey, grey, 255});
  }

  Designer& random_;
  float px_per_m_;
  WithoutIpp quicker_;
  cv::Mat4b picture_ = cv::Mat4b(2 * kCell, 2 * kCell);
  cv::Mat face_;
  cv::Scalar board_, ink_, tape_;
  int tape_px_;
  bool printed_tape_;
  int prints_;
  double edge_shade_;
};

}  // namespace

Object design_carton(Designer& designer, const Point& size, bool may_be_open) {
  CartonPainter painter(designer, size);
  const auto top = painter.paint(0, size.x(), size.y());
  const std::array sides = {painter.paint(1, size.x(), size.z()), painter.paint(3, size.y(), size.z()),
                            painter.paint(2, size.x(), size.z())};
  Assembly model;
  Mesh& mesh = model.add(
      {{.colour = Colour::Ones(), .albedo = painter.texture(), .gloss = designer.between(0, 0.04)}});
  if (designer.chance(0.5)) mesh.material.stain = pick_texture(Pattern::kStain, designer);
  mesh.material.stain_scale = designer.between(0.1, 0.5);

  const float x = size.x() / 2;
  const float y = size.y() / 2;
  const std::array<Point, 4> feet = {Point(-x, -y, 0), Point(x, -y, 0), Point(x, y, 0), Point(-x, y, 0)};
  const Point up(0, 0, size.z());
  const bool open = may_be_open && designer.chance(0.1);
  for (int i = 0; i < 4; ++i) {
    const Point across = feet[(i + 1) % 4] - feet[i];
    const auto& side = sides[i == 3 ? 1 : i];
    add_card(mesh, feet[i], across, up, side.min(), side.max());
    if (!open) continue;
    const float angle = designer.between(-0.6, 2.2);
    const Point out = across.cross(up).normalized();
    add_card(mesh, feet[i] + up, across,
             std::min(x, y) * (std::sin(angle) * out + std::cos(angle) * Point::UnitZ()), top.min(),
             {top.max().x(), top.center().y()});
  }
  add_card(mesh, feet[0], {2 * x, 0, 0}, {0, 2 * y, 0}, sides[0].min(), sides[0].max());
  if (!open) add_card(mesh, feet[0] + up, {2 * x, 0, 0}, {0, 2 * y, 0}, top.min(), top.max());
  // Board is never quite flat.
  for (Point& normal : mesh.normals) normal = (normal + 0.12F * designer.any_direction()).normalized();
  return model.finish("box", Kind::kBox);
}

Object design_mailer(Designer& designer, const Point& size) {
  constexpr uint32_t kCells = 6;
  CartonPainter painter(designer, size);
  const auto top = painter.paint(designer.integer(0, 1), size.x(), size.y());
  Assembly model;
  Mesh& mesh = model.add(
      {{.colour = Colour::Ones(), .albedo = painter.texture(), .gloss = designer.between(0, 0.15)}});
  for (uint32_t i = 0; i < (kCells + 1) * (kCells + 1); ++i) {
    const uint32_t row = i / (kCells + 1);
    const Eigen::Vector2f share = Eigen::Vector2f(i % (kCells + 1), row) / kCells;
    const Eigen::Array2f off = 2 * share.array() - 1;
    const float bulge = (1 - off.square().square()).prod() * designer.between(0.7, 1);
    const Point position(off.x() * size.x() / 2, -off.y() * size.y() / 2, 0.02F + bulge * (size.z() - 0.02F));
    mesh.positions.emplace_back(position + 0.008F * designer.any_direction());
    mesh.normals.push_back(
        (Point(off.cube().x(), -off.cube().y(), 1.5F) + 0.4F * designer.any_direction()).normalized());
    mesh.uvs.emplace_back(top.min() + share.cwiseProduct(top.sizes()));
    if (share.minCoeff() == 0) continue;
    mesh.triangles.push_back({i, i - kCells - 1, i - kCells - 2});
    mesh.triangles.push_back({i, i - kCells - 2, i - 1});
  }
  return model.finish("mailer", Kind::kBox);
}

}  // namespace whimbrel
