#pragma once

// A building while its plan is being given surfaces, rails and furniture.

#include "whimbrel/world/generate/rooms/interior.h"
#include "whimbrel/world/generate/stairs/plan.h"

namespace whimbrel::stairway {

enum class Guard { kNone, kHandrail, kBalusters, kBars, kGlass, kParapet, kWall };

// What carries the steps.
enum class Body { kSolid, kSlab, kStringers, kSpine };

// One picture of `kSteps` steps from side to side. Each runs from the back of its tread over the nosing and
// down the riser below; the shares say where those begin.
struct StepPicture {
  static constexpr int kSteps = 4;
  static constexpr float kNosing = 0.53F;
  static constexpr float kRiser = 0.62F;
};

struct Style {
  Style(Designer& designer, const Plan& plan);

  Setting setting;
  Surface wall;
  Surface floor;
  Surface ceiling;
  Surface tread;
  Surface riser;
  Surface structure;
  Surface rail;
  Surface handrail;
  Body body = Body::kSolid;
  bool open_risers = false;
  float nosing_m = 0;  // How far a tread overhangs.
  float tread_m = 0.04F;
  std::array<Guard, 2> sides{};  // Left and right.
  Guard upstairs = Guard::kBalusters;
  bool wall_handrails = false;
  bool frosted = false;
  float rail_height_m = 1;
  float baluster_gap_m = 0.12F;
  float baluster_m = 0.01F;  // Its radius.
  int bars = 3;
};

struct Works {
  Designer& designer;
  Plan plan;
  Style style;
  std::vector<Object> objects;

  void put(Assembly& model, const std::string& name, Kind kind) { put(model.finish(name, kind), {}); }
  void put(Object object, const Frame& frame);
};

// The solid that a flat quadrilateral sweeps out.
void add_prism(Mesh& mesh, const std::array<Point, 4>& face, const Point& sweep);

inline void add_box(Mesh& mesh, const Rect& rect, float bottom_m, float top_m) {
  whimbrel::add_box(mesh, lifted(rect.min(), bottom_m), lifted(rect.max(), top_m));
}

inline Rect footprint_of(const Object& object) {
  const Eigen::AlignedBox3f box = bounds_of(object).cast<float>();
  return {box.min().head<2>(), box.max().head<2>()};
}

Surface paint_steps(Designer& designer, const Style& style, const Measures& measures);

// Returns the id of each flight's object.
std::vector<int> build_steps(Works& works, const Staircase& stairs, const Surface& picture);

// Walls and parapets reach down to `bottom_m`, and walls up to `top_m`.
void build_guard(Works& works, const Edge& edge, Guard guard, float bottom_m, float top_m);
void build_sides(Works& works, const Staircase& stairs);

void build_floors(Works& works);
void build_rooms(Works& works);
void build_terrace(Works& works);
void build_surroundings(Works& works);

// Shelves, blinds, radiators, ladders and the like, with their back on y = 0, facing -y and centred on x = 0.
Object design_look_alike(Designer& designer);
Object design_stripes(Designer& designer, const Spot& size_m);  // Flat on the floor.

void furnish(Works& works, const Floor& floor, const Rect& area, double look_alike_share);

}  // namespace whimbrel::stairway
