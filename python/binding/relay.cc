// The two ends that another program can carry readings and velocities between: a simulation and a pilot.

#include <numeric>

#include "binding.h"
#include "whimbrel/flight/flight.h"
#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/practice/fleet.h"
#include "whimbrel/link/camera/bag.h"
#include "whimbrel/link/camera/camera_vehicle.h"
#include "whimbrel/link/relay/relay_vehicle.h"

namespace whimbrel::binding {
namespace {

using practice::Flight;

struct Simulation {
  void advance(const Triple& velocity_W, double yaw_rate_rad_s, double duration_s) {
    if (!std::isfinite(yaw_rate_rad_s) || std::isnan(duration_s) || duration_s <= 0 || duration_s > 60)
      throw InputError("the turn must be finite, and the duration up to 60 s");
    yaw_rad += yaw_rate_rad_s * duration_s;
    flight->advance({vector_of(velocity_W), wrap_angle(yaw_rad)}, duration_s);
  }

  std::unique_ptr<Flight> flight;
  double yaw_rad = 0;
};

void construct_simulation(Simulation* self, const std::string& skill, const ScenarioRequest& request,
                          std::pair<int, int> size) {
  const Needs needs = practice::needs_of(skill, {size.first, size.second});
  auto flight = std::make_unique<Flight>(find_lab(skill).scenario(request, needs), needs);
  const double yaw_rad = yaw_of(flight->observation().estimate->X_WB.rotation);
  new (self) Simulation{std::move(flight), yaw_rad};
}

void construct_estimate(Estimate* self, double time_s, const Triple& position_m,
                        const Quaternion& orientation, const Triple& velocity_B,
                        const Triple& angular_velocity_B) {
  const Quat q_WB(orientation.data());  // The supervisor refuses one that is no rotation.
  new (self) Estimate{time_s,
                      {Vec3(position_m.data()), q_WB},
                      q_WB * Vec3(velocity_B.data()),
                      Vec3(angular_velocity_B.data())};
}

Quaternion quaternion_of(const Quat& q) { return {q.x(), q.y(), q.z(), q.w()}; }

void construct_scan(Scan* self, double time_s, const std::vector<std::array<float, 3>>& beams,
                    double max_distance_m) {
  new (self) Scan{.time_s = time_s, .max_distance_m = max_distance_m};
  for (const auto& [angle_rad, distance_m, age_s] : beams)
    self->beams.push_back({angle_rad, distance_m, age_s});
}

std::vector<std::array<float, 3>> beams_of(const Scan& scan) {
  std::vector<std::array<float, 3>> beams;
  beams.reserve(scan.beams.size());
  for (const Scan::Beam& beam : scan.beams) beams.push_back({beam.angle_rad, beam.distance_m, beam.age_s});
  return beams;
}

using Sightings = std::vector<std::tuple<std::string, float, std::array<float, 4>>>;
using Listener = std::function<void(double, std::vector<std::pair<std::string, float>>, Sightings)>;

class Pilot {
 public:
  Pilot(const std::string& skill, const std::string& model, const std::vector<std::string>& settings,
        RelayVehicle::Clock clock, const std::function<void(Triple, double)>& send)
      : vehicle(std::move(clock),
                [send](const Vec3& velocity_W, double turn) { send(triple_of(velocity_W), turn); }),
        make_skill_(skill_maker(skill, model, settings)),
        needs_(make_skill_({})->needs()) {
    if (!needs_.camera)
      throw InputError("'{}' commands attitude from the ground; fly it with `whimbrel fly`", skill);
  }

  bool needs_lidar() const { return needs_.lidar; }

  void set_camera(std::pair<int, int> size, const std::array<double, 9>& matrix,
                  const std::vector<double>& distortion, bool fisheye, const Triple& position_m,
                  const Triple& angles_deg) {
    if (!std::isnormal(matrix[0]) || !std::isnormal(matrix[4]))
      throw InputError("the camera is not calibrated: its focal length is zero");
    camera_.calibration =
        Calibration{{size.first, size.second}, cv::Matx33d(matrix.data()), distortion, fisheye};
    camera_.X_BC = pose_of(position_m, angles_deg);
  }

  std::pair<bool, std::string> fly_to(const std::vector<double>& target, std::optional<double> speed_m_s,
                                      std::optional<double> radius_m, const Limits& limits,
                                      const std::function<void(std::string)>& on_state,
                                      const Listener& on_decision) {
    if (target.size() < 2 || target.size() > 3 || !std::isfinite(std::reduce(target.begin(), target.end())))
      throw InputError("the target is [x, y] or [x, y, z], in metres east, north and up");
    if (!camera_.calibration) throw InputError("the camera must be set before the flight");
    Goal goal{.target_W = Vec2(target.data()), .speed_m_s = speed_m_s.value_or(needs_.usual_speed_m_s)};
    if (!std::isnormal(goal.speed_m_s) || goal.speed_m_s < 0)
      throw InputError("the speed must be above zero");
    if (radius_m && (!std::isnormal(*radius_m) || *radius_m < 0))
      throw InputError("the radius must be above zero");
    goal.vehicle_radius_m = radius_m;
    if (target.size() == 3) goal.target_height_m = target[2];
    for (const LimitKind& kind : kLimitKinds) {
      const double value = (limits.*kind.member).value_or(kind.low);
      if (std::isnan(value) || value < kind.low || value > kind.high)
        throw InputError("{} must be from {} to {}", kind.key, kind.low, kind.high);
    }
    FlightOptions options{.limits = limits, .land_at_end = false, .interrupted = vehicle.interrupted()};
    std::string status;
    options.on_tick = [&](const Tick& tick) {
      on_state(tick.state == "flying" ? "flying: " + status : tick.state);
    };
    options.on_decision = [&](const Observation& observation, const Decision& decision) {
      status = decision.status;
      Sightings boxes;
      for (const auto& [name, score, box] : decision.boxes)
        boxes.emplace_back(name, score, std::array{box.left, box.top, box.right, box.bottom});
      on_decision(observation.frame->time_s, decision.classes, boxes);
    };
    CameraVehicle seeing(vehicle, vehicle.camera(), camera_, *needs_.camera);
    const FlightResult result = fly(seeing, make_skill_(goal), goal, options);
    return {result.ending == Ending::kArrived, result.reason};
  }

  RelayVehicle vehicle;

 private:
  SkillMaker make_skill_;
  Needs needs_;
  CameraSetup camera_;
};

void bind_readings(nb::module_& module) {
  nb::class_<Estimate>(module, "Estimate")
      .def("__init__", construct_estimate, "time_s"_a, "position_m"_a, "orientation"_a, "velocity_body"_a,
           "angular_velocity_body"_a)
      .def_ro("time_s", &Estimate::time_s)
      .def_prop_ro("position_m", [](const Estimate& self) { return triple_of(self.X_WB.position); })
      .def_prop_ro("orientation", [](const Estimate& self) { return quaternion_of(self.X_WB.rotation); })
      .def_prop_ro(
          "velocity_body",
          [](const Estimate& self) { return triple_of(self.X_WB.rotation.conjugate() * self.velocity_W); })
      .def_prop_ro("angular_velocity_body",
                   [](const Estimate& self) { return triple_of(self.angular_velocity_B); });
  nb::class_<Frame>(module, "Frame")
      .def_ro("time_s", &Frame::time_s)
      .def_prop_ro("rgb", [](const Frame& self) { return array_of(self.rgb); })
      .def_prop_ro("focal_px", [](const Frame& self) { return self.lens.focal_px(); });
  nb::class_<Range>(module, "Range")
      .def(nb::init<double, double, double>(), "time_s"_a, "distance_m"_a, "max_distance_m"_a)
      .def_ro("time_s", &Range::time_s)
      .def_ro("distance_m", &Range::distance_m)
      .def_ro("max_distance_m", &Range::max_distance_m);
  nb::class_<Scan>(module, "Scan")
      .def("__init__", construct_scan, "time_s"_a, "beams"_a, "max_distance_m"_a)
      .def_ro("time_s", &Scan::time_s)
      .def_prop_ro("beams", beams_of)
      .def_ro("max_distance_m", &Scan::max_distance_m);
  nb::class_<Observation>(module, "Observation")
      .def_ro("time_s", &Observation::time_s)
      .def_ro("estimate", &Observation::estimate)
      .def_ro("frame", &Observation::frame)
      .def_ro("range_down", &Observation::range_down)
      .def_ro("range_forward", &Observation::range_forward)
      .def_ro("scan", &Observation::scan);
}

}  // namespace

void bind_relay(nb::module_& module) {
  bind_readings(module);
  module.def("rgb_from_ros", [](const std::string& encoding, std::pair<int, int> size, size_t step,
                                bool big_endian, const Array<const uint8_t>& bytes) {
    return array_of(
        rgb_from_ros(encoding, {size.first, size.second}, step, big_endian, {bytes.data(), bytes.size()}));
  });
  nb::class_<Simulation>(module, "Simulation")
      .def("__init__", construct_simulation, "skill"_a, "scenarios"_a, "image_size"_a = std::pair(0, 0),
           WithoutGil())
      .def("advance", &Simulation::advance, "velocity"_a, "yaw_rate_rad_s"_a, "duration_s"_a, WithoutGil())
      .def("observe", [](const Simulation& self) { return self.flight->observation(); })
      .def_prop_ro("camera_mount",
                   [](const Simulation& self) {
                     const Pose& X_BC = self.flight->scenario().sim.X_BC;
                     return std::pair(triple_of(X_BC.position), quaternion_of(X_BC.rotation));
                   })
      .def_prop_ro("target_m",
                   [](const Simulation& self) {
                     const Goal& goal = self.flight->scenario().goal;
                     std::vector<double> target = {goal.target_W.x(), goal.target_W.y()};
                     if (goal.target_height_m) target.push_back(*goal.target_height_m);
                     return target;
                   })
      .def_prop_ro("true_pose",
                   [](const Simulation& self) {
                     const Pose& X_WB = self.flight->truth().state().X_WB;
                     return std::pair(triple_of(X_WB.position), quaternion_of(X_WB.rotation));
                   })
      .def_prop_ro("collided",
                   [](const Simulation& self) { return self.flight->truth().collision().has_value(); });
  nb::class_<Limits>(module, "Limits")
      .def(nb::init<>())
      .def_rw("speed_m_s", &Limits::speed_m_s)
      .def_rw("ceiling_m", &Limits::ceiling_m)
      .def_rw("distance_m", &Limits::distance_m)
      .def_rw("duration_s", &Limits::duration_s);
  nb::class_<Pilot>(module, "Pilot")
      .def(nb::init<const std::string&, const std::string&, const std::vector<std::string>&,
                    RelayVehicle::Clock, const std::function<void(Triple, double)>&>(),
           "skill"_a, "model"_a, "settings"_a, "clock"_a, "send"_a)
      .def_prop_ro("needs_lidar", &Pilot::needs_lidar)
      .def("set_camera", &Pilot::set_camera, "size"_a, "matrix"_a, "distortion"_a, "fisheye"_a,
           "position_m"_a, "angles_deg"_a)
      .def("feed_estimate", [](Pilot& self, const Estimate& estimate) { self.vehicle.feed(estimate); })
      .def(
          "feed_range",
          [](Pilot& self, const Range& range, bool forward) { self.vehicle.feed(range, forward); }, "range"_a,
          "forward"_a)
      .def("feed_scan", [](Pilot& self, const Scan& scan) { self.vehicle.feed(scan); })
      .def("feed_image",
           [](Pilot& self, double time_s, const Image& rgb) {
             self.vehicle.feed(Picture{mat_of(rgb).clone(), std::chrono::steady_clock::now(), time_s});
           })
      .def("fly_to", &Pilot::fly_to, "target"_a, "speed_m_s"_a.none(), "radius_m"_a.none(), "limits"_a,
           "on_state"_a, "on_decision"_a, WithoutGil())
      .def("interrupt", [](Pilot& self) { self.vehicle.interrupt(); });
}

}  // namespace whimbrel::binding
