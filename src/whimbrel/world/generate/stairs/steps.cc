// Treads and risers, which are the stairs that a detector looks for, and what carries them, which is not.

#include <algorithm>

#include "whimbrel/world/generate/stairs/works.h"

namespace whimbrel::stairway {
namespace {

constexpr float kProudM = 0.004F;  // Keeps faces out of each other's planes.
const Point kUp = Point::UnitZ();

struct Steps {
  const Style& style;
  const Staircase& stairs;
  Designer& designer;
  Mesh& mesh;

  // The nosing lies over `left` to `right`. `back` is the rest of the tread's outline, from right to left.
  void add(const Point& left, const Point& right, const std::vector<Point>& back) const {
    const Point across = right - left;
    const Point behind = kUp.cross(across).normalized();
    const Point lip = -(style.nosing_m + kProudM) * behind;
    const auto row = static_cast<float>(designer.integer(0, StepPicture::kSteps - 1));
    const float mirror = designer.chance(0.5) ? 1 : 0;
    const auto uv = [&](float u, float v) {
      return Eigen::Vector2f(std::abs(mirror - std::clamp(u, 0.004F, 0.996F)),
                             (row + v) / StepPicture::kSteps);
    };
    const auto face = [&](const Point& top_left, const Point& down, float from, float to) {
      add_card(mesh, top_left + down, across, -down, uv(0, from), uv(1, to));
    };
    face(left + lip, -style.tread_m * kUp, StepPicture::kNosing, StepPicture::kRiser);
    const Point under = left - style.tread_m * kUp;
    if (!style.open_risers)
      face(under - kProudM * behind, (style.tread_m - stairs.rise_m) * kUp, StepPicture::kRiser, 0.98F);

    std::vector<Point> outline{left + lip, right + lip};
    outline.insert(outline.end(), back.begin(), back.end());
    float depth_m = stairs.going_m;
    for (const Point& corner : back) depth_m = std::max(depth_m, (corner - left).dot(behind));
    for (const float drop_m : {0.0F, style.tread_m}) {
      const uint32_t first = mesh.positions.size();
      for (const Point& corner : outline) {
        const Point offset = corner - outline[0];
        mesh.positions.emplace_back(corner - drop_m * kUp);
        mesh.normals.push_back(kUp);
        mesh.uvs.push_back(uv(offset.dot(across) / across.squaredNorm(),
                              std::max(0.02F, StepPicture::kNosing * (1 - offset.dot(behind) / depth_m))));
        const uint32_t last = mesh.positions.size() - 1;
        if (last >= first + 2) mesh.triangles.push_back({first, last - 1, last});
      }
    }
    for (const auto& [front, rear] :
         {std::pair(outline[0], back.back()), std::pair(outline[1], back.front())}) {
      if ((rear - front).norm() > 0.1F)
        add_card(mesh, front - style.tread_m * kUp, rear - front, style.tread_m * kUp, uv(0, 0.4F),
                 uv(0.2F, 0.5F));
    }
  }

  void add_flight(int index) const {
    const Frame& foot = stairs.feet[index];
    const float half = stairs.width_m / 2;
    // The first winder stands in for the first flight's last step.
    for (int i = 0; i < stairs.risers[index] - (index == 0 && stairs.winders > 0 ? 1 : 0); ++i) {
      const float x = i * stairs.going_m;
      const float z = (i + 1) * stairs.rise_m + kProudM;
      const float rear = x + (i + 1 < stairs.risers[index] ? stairs.going_m : 0.07F);
      add(foot.at(x, half, z), foot.at(x, -half, z), {foot.at(rear, -half, z), foot.at(rear, half, z)});
    }
  }

  // They fan out from the landing's inner corner.
  void add_winders(Mesh& body) const {
    const Frame& entry = stairs.landing_entry;
    const bool half_turn = stairs.form == Form::kU;
    const float reach = stairs.width_m + (half_turn ? stairs.well_m / 2 : 0);
    const float corner_rad = std::atan2(stairs.width_m, reach);
    const auto point = [&](float angle_rad, float radius_share, float z) {
      const Spot way(std::sin(angle_rad), -std::cos(angle_rad));
      const Spot spot = way * radius_share / std::max(way.x() / stairs.width_m, std::abs(way.y()) / reach);
      return entry.at(spot.x(), stairs.hand * (spot.y() + reach - stairs.width_m / 2), z);
    };
    const float each_rad = kRightAngle * (half_turn ? 2 : 1) / stairs.winders;
    for (int i = 0; i < stairs.winders; ++i) {
      const float z = i * stairs.rise_m + kProudM / 2;
      const float angle = i * each_rad;
      std::vector<Point> rim;
      for (const float bend : {corner_rad, 2 * kRightAngle - corner_rad}) {
        if (bend > angle + 0.01F && bend < angle + each_rad - 0.01F) rim.push_back(point(bend, 1, z));
      }
      rim.insert(rim.end(), {point(angle + each_rad, 1, z), point(angle + each_rad, 0.01F, z)});
      const Point inner = point(angle, 0.01F, z);
      const Point outer = point(angle, 1, z);
      if (!style.open_risers) {
        const Point down = -(style.tread_m + kProudM) * kUp;
        add_prism(body, {inner + down, outer + down, rim.front() + down, rim[rim.size() - 2] + down},
                  -0.8F * (stairs.rise_m - style.tread_m) * kUp);
      }
      if (stairs.hand < 0) std::ranges::reverse(rim);
      add(stairs.hand > 0 ? inner : outer, stairs.hand > 0 ? outer : inner, rim);
    }
  }
};

void add_body(Mesh& mesh, const Style& style, const Staircase& stairs, int index) {
  const Frame& foot = stairs.feet[index];
  const float half = stairs.width_m / 2 - kProudM;
  const float length = stairs.length_m(index);
  const float climb = stairs.rise_m * (stairs.risers[index] - 1);
  const auto beam = [&](float y, float width, float above, float below) {
    add_prism(mesh,
              {foot.at(0, y, -below), foot.at(length, y, climb - below), foot.at(length, y, climb + above),
               foot.at(0, y, above)},
              foot.at(0, width) - foot.origin);
  };
  if (style.body == Body::kSpine) return beam(-0.07F, 0.14F, 0, 0.2F);
  if (style.body == Body::kStringers) {
    for (const float y : {-half - 0.045F, half}) beam(y, 0.045F, stairs.rise_m + 0.05F, 0.08F);
    return;
  }
  if (style.body == Body::kSlab) beam(kProudM - half, 2 * (half - kProudM), 0, 0.16F);
  for (int i = 0; i + 1 < stairs.risers[index]; ++i) {
    const float z = foot.origin.z() + i * stairs.rise_m;
    add_box(mesh, foot.rect(i * stairs.going_m, (i + 1) * stairs.going_m, -half, half),
            style.body == Body::kSolid ? stairs.feet[0].origin.z() : z, z + stairs.rise_m - kProudM);
  }
}

}  // namespace

void add_prism(Mesh& mesh, const std::array<Point, 4>& face, const Point& sweep) {
  for (const Point& shift : {Point::Zero().eval(), sweep})
    add_polygon(mesh, {face[0] + shift, face[1] + shift, face[2] + shift, face[3] + shift});
  for (int i = 0; i < 4; ++i) {
    const Point& next = face[(i + 1) % 4];
    if (next != face[i]) add_polygon(mesh, {face[i], next, next + sweep, face[i] + sweep});
  }
}

std::vector<int> build_steps(Works& works, const Staircase& stairs, const Surface& picture) {
  const Style& style = works.style;
  Assembly body;
  Mesh& structure = body.add(style.structure);
  std::vector<int> ids;
  const auto flights = static_cast<int>(stairs.feet.size());
  for (int index = 0; index < flights;) {
    Assembly model;
    const Steps steps{style, stairs, works.designer, model.add(picture)};
    if (stairs.winders > 0) steps.add_winders(structure);
    for (const int end = stairs.winders > 0 ? flights : index + 1; index < end; ++index) {
      steps.add_flight(index);
      add_body(structure, style, stairs, index);
      ids.push_back(static_cast<int>(works.objects.size()));
    }
    works.put(model, "flight", Kind::kStairs);
  }
  if (flights > 1 && stairs.winders == 0) {
    const float z = stairs.landing_entry.origin.z();
    Assembly landing;
    add_box(landing.add(style.tread), stairs.landing, z - style.tread_m, z);
    works.put(landing, "landing", Kind::kGround);
    add_box(structure, stairs.landing, style.body == Body::kSolid ? stairs.feet[0].origin.z() : z - 0.16F,
            z - style.tread_m);
  }
  works.put(body, "stair frame", Kind::kWall);
  return ids;
}

}  // namespace whimbrel::stairway
