#include "whimbrel/world/generate/rooms/stacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace whimbrel {
namespace {

constexpr auto kMargin = static_cast<float>(kCourseMarginM);

void add_across(Site& site, const Spot& spot, const Point& size, bool ragged) {
  const float yaw_rad = kRightAngle + site.designer.between(-0.5, 0.5) / std::max(1.0F, size.x());
  site.reserve({spot, size.head<2>() / 2, yaw_rad}, true);
  add_stack(site, standing_at({spot.x(), spot.y(), 0}, yaw_rad), size, ragged);
}

Barrier add_barrier(Site& site, Barrier::Way way, float along_m, float ceiling_m) {
  Designer& designer = site.designer;
  const float depth = designer.between(0.5, 1);
  if (way == Barrier::Way::kOver) {
    const float top = designer.between(1.2, 1.4);
    add_across(site, {along_m, 0}, {2 * kMargin - 0.2F, depth, top}, false);
    return {way, along_m, top};
  }
  const float top = way == Barrier::Way::kAround ? designer.between(2.4, std::min(3.2F, ceiling_m - 0.1F))
                                                 : designer.between(1.3, 1.8);
  const float width = designer.between(0.6, 1.8);
  const float middle = designer.between(-0.25, 0.25) * width;
  add_across(site, {along_m, middle}, {width, depth, top}, false);
  if (designer.chance(0.6)) {  // A second stack shuts one side.
    const Point size{designer.between(0.6, 1.2), designer.between(0.5, 0.9), designer.between(1, 2.2)};
    const float aside = width / 2 + size.x() / 2 + designer.between(0.35, 0.7);
    add_across(site,
               {along_m + designer.between(-0.4, 0.4), middle + (designer.chance(0.5) ? aside : -aside)},
               size, true);
  }
  return {way, along_m, top};
}

}  // namespace

Eigen::Affine3f standing_at(const Point& base, float yaw_rad) {
  return Eigen::Translation3f(base) * Eigen::AngleAxisf(yaw_rad, Point::UnitZ());
}

Point draw_carton_size(Designer& designer) {
  const auto length = static_cast<float>(designer.log_uniform(0.25, 0.95));
  return length * Point{1, designer.between(0.5, 1), designer.between(0.2, 1.05)};
}

void add_stack(Site& site, const Eigen::Affine3f& X_WS, const Point& size, bool ragged) {
  Designer& designer = site.designer;
  const float usual = designer.between(0.6, 1.1);
  const int columns = std::max(1, static_cast<int>(std::lround(size.x() / usual)));
  const bool alike = designer.chance(0.35);
  const int tallest = designer.integer(0, columns - 1);
  const float width = size.x() / columns;
  const auto count_rows = [&] {
    return std::max(1, static_cast<int>(std::lround(size.z() / designer.between(0.5, 0.9))));
  };
  int rows = count_rows();
  Object carton;
  for (int column = 0; column < columns; ++column) {
    if (!alike) rows = count_rows();
    const int kept = ragged && column != tallest ? designer.integer(1, rows) : rows;
    float z = 0;
    for (int row = 0; row < kept; ++row) {
      Point own(0.96F * width, 0.96F * size.y(), (size.z() - z) / (rows - row));
      if (!alike) {
        own = own.cwiseProduct(Point{designer.between(0.82, 1), designer.between(0.75, 1),
                                     row + 1 < rows ? designer.between(0.75, 1.25) : 1});
      }
      if (!alike || !carton.shape) carton = design_carton(designer, own);
      const Point base{(column + 0.5F) * width - size.x() / 2 + designer.between(-0.02, 0.02) * width,
                       designer.between(-0.05, 0.05) * size.y(), z};
      carton.X_WO = X_WS * standing_at(base, designer.between(-1, 1) * (alike ? 0.04F : 0.12F));
      site.objects.push_back(carton);
      z += own.z();
    }
  }
}

void add_loose_boxes(Site& site, const Spot& spot, float most_height_m, bool on_road) {
  Designer& designer = site.designer;
  Point size = draw_carton_size(designer);
  float yaw_rad = designer.between(0, 4 * kRightAngle);
  if (size.z() > most_height_m || !site.reserve({spot, size.head<2>() / 2, yaw_rad}, on_road)) return;
  for (Point base(spot.x(), spot.y(), 0.012F);;) {
    const Point next = size.cwiseProduct(
        Point{designer.between(0.6, 1), designer.between(0.6, 1), designer.between(0.5, 1.2)});
    const bool last =
        base.z() + size.z() + next.z() > most_height_m || next.x() < 0.22F || designer.chance(0.72);
    Object box = last && size.x() < 0.55F && designer.chance(0.14)
                     ? design_mailer(designer, {size.x(), size.y(), designer.between(0.04, 0.1)})
                     : design_carton(designer, size, last && !on_road);
    box.X_WO = standing_at(base, yaw_rad);
    site.objects.push_back(box);
    if (last) return;
    base += Point{designer.between(-0.1, 0.1) * size.y(), designer.between(-0.1, 0.1) * size.y(), size.z()};
    yaw_rad += designer.between(-0.5, 0.5);
    size = next;
  }
}

Course lay_out_course(Site& site, float length_m, float ceiling_m) {
  Designer& designer = site.designer;
  const double height_m = designer.uniform(1, 1.15);
  Course course{{0, 0, height_m}, {length_m, 0, height_m}, {}, ceiling_m};
  std::vector<float> stations = {designer.between(4.3, 5.5)};
  while (stations.back() + 4 <= length_m - 2.5F)
    stations.push_back(std::min(stations.back() + designer.between(4, 6), length_m - 2.5F));
  const float tall = designer.pick(stations);
  for (const float along_m : stations) {
    const auto way =
        along_m == tall ? Barrier::Way::kAround : static_cast<Barrier::Way>(designer.integer(0, 2));
    course.barriers.push_back(add_barrier(site, way, along_m, ceiling_m));
  }
  const Lot between{{length_m / 2 + 0.5F, 0}, {length_m / 2 - 2.5F, kMargin - 0.5F}};
  for (int i = designer.integer(1, 5); i > 0; --i) add_loose_boxes(site, site.any_spot(between), 0.45F, true);
  return course;
}

void move_to(const Place& place, std::vector<Object>& objects, Course& course) {
  const Eigen::Affine3f X_WP = standing_at(place.position_W.cast<float>(), static_cast<float>(place.yaw_rad));
  for (size_t i = 0; i < objects.size(); ++i) {
    objects[i].X_WO = X_WP * objects[i].X_WO;
    objects[i].name = fmt::format("{} {}", objects[i].name, i);
  }
  course.start_W = X_WP.cast<double>() * course.start_W;
  course.target_W = X_WP.cast<double>() * course.target_W;
}

Course add_box_course(World& world, const Place& place, double length_m, Random random,
                      const Photos& photos) {
  Designer designer(random, photos);
  Site site(designer);
  Course course = lay_out_course(site, static_cast<float>(length_m), std::numeric_limits<float>::infinity());
  move_to(place, site.objects, course);
  world.objects.insert(world.objects.end(), site.objects.begin(), site.objects.end());
  return course;
}

}  // namespace whimbrel
