#include "whimbrel/cli/fly/fly_options.h"
#include "whimbrel/cli/fly/linked_flight.h"
#include "whimbrel/cli/fly/live_view.h"
#include "whimbrel/cli/fly/recorder.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/flight/log_entries.h"
#include "whimbrel/flight/phases.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/link/camera/video_source.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {
namespace {

class Fly : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    typed_.declare(arguments);
    live_view_.declare_viewer(arguments);
  }

  Result run() override {
    const bool is_mission = Mission::is_meant_by(typed_.route.skill);
    typed_.check(is_mission);
    Recorder::check_folder(typed_.out, typed_.overwrite);
    is_mission ? load_mission() : load_skill();
    if (typed_.video && !needs_.camera)
      throw InputError("'{}' uses no camera; leave out --video", typed_.route.skill);

    typed_.view = typed_.view || live_view_.names_viewer();
    if (typed_.view) live_view_.start(typed_.out, true);
    Result result = typed_.built_in() ? fly_in_simulator() : fly_over_link();
    live_view_.finish(result);
    return result;
  }

 private:
  void load_skill() {
    route_W_ = typed_.read_route();
    model_ =
        std::make_shared<const Model>(typed_.model_name.empty() ? typed_.route.skill : typed_.model_name);
    skill_options_ = skill_options(*model_, typed_.settings);
    needs_ = skill({})->needs();
  }

  void load_mission() {
    mission_ = Mission::load(typed_.route.skill);
    mission_->limits = typed_.limits.limits(mission_->limits);
    needs_ = mission_->needs();
  }

  const Scenario& scenario() const {
    return mission_ ? simulator()->scenario(typed_.route, *mission_)
                    : simulator()->scenario(typed_.route, needs_);
  }

  std::shared_ptr<Skill> skill(Goal goal) const {
    if (!route_W_.empty()) goal.route_W = route_W_;
    return make_skill(typed_.route.skill, model_, goal, skill_options_);
  }

  Result fly_in_simulator() {
    scenario();
    if (typed_.view) simulator()->write_truth(typed_.out / kTruthFile);
    if (mission_) return fly_mission_in_simulator();
    const Goal goal = *simulator()->goal();
    return record(goal, true, false, [&](FlightOptions options) {
      options.land_at_end = false;
      return simulator()->fly(skill(goal), options);
    });
  }

  Result fly_mission_in_simulator() const {
    Flown flown;
    Result result =
        record(mission_->prepare(simulator()->places(), simulator()->goal()->vehicle_radius_m), true, false,
               [&](const FlightOptions& options) { return flown = simulator()->fly(*mission_, options); });
    if (typed_.poster.empty()) return result;
    simulator()->draw_poster(*mission_, flown, typed_.out, typed_.poster);
    result.json["poster"] = typed_.poster.string();
    result.text += "\nposter: " + typed_.poster.string();
    return result;
  }

  // A served simulation places its vehicle itself.
  std::vector<double> start() const {
    const bool from_file =
        mission_ && typed_.route.start.empty() && !lower_case(typed_.camera.name()).starts_with("sim://");
    return from_file ? written_start(*mission_) : typed_.route.start;
  }

  VehicleRequest request() const {
    VehicleRequest request{
        .url = typed_.url, .camera = typed_.camera.name(), .needs = needs_, .shadow = typed_.shadow};
    if (const std::vector<double> start_W = start(); !start_W.empty()) request.start_W = Vec3(start_W.data());
    if (!typed_.route.target.empty()) request.target_W = Vec2(typed_.route.target.data());
    if (simulator()) request.scenario = [this]() -> const Scenario& { return scenario(); };
    if (simulator()) request.world = simulator()->world();
    return request;
  }

  Result fly_over_link() {
    typed_.lidar.check(needs_);
    Connection connection = connect(request());
    if (typed_.stay && !connection.simulated)
      throw InputError("--stay is for simulators; a real vehicle always lands");
    const std::optional<Goal> given = simulator() ? simulator()->goal() : std::nullopt;
    Goal goal =
        given || mission_ ? given.value_or(Goal()) : typed_goal(typed_.route, needs_, *connection.vehicle);
    if (typed_.radius_m) goal.vehicle_radius_m = typed_.radius_m;
    const std::vector<Leg> legs =
        mission_ ? mission_->prepare(places_of(*connection.vehicle), goal.vehicle_radius_m)
                 : std::vector<Leg>();
    const auto with_camera = needs_.camera ? typed_.camera.attach(connection, needs_) : nullptr;
    Vehicle& seeing = with_camera ? *with_camera : *connection.vehicle;
    const auto with_lidar = needs_.lidar ? typed_.lidar.attach(seeing) : nullptr;
    Vehicle& vehicle = with_lidar ? *with_lidar : seeing;
    if (mission_) return fly_mission_over_link(legs, vehicle, with_camera.get(), connection);
    if (!typed_.arm && !typed_.shadow && !connection.simulated) {
      const Envelope envelope =
          check_before_arming(vehicle, needs_, goal, {.limits = typed_.limits.limits()});
      throw InputError(
          "not armed. The sensors work, and the flight would keep {}. Add --arm to fly, or --shadow to watch",
          envelope.describe());
    }
    return record(goal, vehicle.lockstep(), typed_.shadow || !connection.truth,
                  [&](const FlightOptions& options) {
                    if (!typed_.shadow)
                      return fly_linked(vehicle, connection.truth, skill(goal), goal, options);
                    const FlightResult result = shadow(vehicle, skill(goal), options);
                    if (result.ending == Ending::kAborted)
                      return Flown{"aborted", result.reason, result.duration_s};
                    return Flown{"shadowed", "", result.duration_s};
                  });
  }

  Places places_of(Vehicle& vehicle) const {
    if (simulator() && !simulator()->places().empty()) return simulator()->places();
    if (mission_->start && typed_.route.start.empty()) find_place(mission_->start, mission_->places);
    return {{"start", start_of(vehicle, start())}};
  }

  Result fly_mission_over_link(const std::vector<Leg>& legs, Vehicle& vehicle, CameraVehicle* camera,
                               const Connection& connection) const {
    const auto equip = [camera](const Needs& needs) {
      if (camera != nullptr) camera->look(needs.camera, needs.camera_pitch_rad);
    };
    if (!typed_.arm && !connection.simulated) {
      throw InputError("not armed. The sensors work for every leg. Add --arm to fly, keeping:{}",
                       describe(legs, check_mission(vehicle, legs, {{.limits = mission_->limits}, equip})));
    }
    return record(legs, vehicle.lockstep(), !connection.truth, [&](const FlightOptions& options) {
      return fly_linked(vehicle, connection.truth, legs, {options, equip});
    });
  }

  using Flight = std::function<Flown(const FlightOptions&)>;

  Result record(const Goal& goal, bool lockstep, bool estimated_track, const Flight& flight) const {
    nlohmann::ordered_json header = {
        {"skill", typed_.route.skill}, {"model", model_->path().string()}, {"settings", typed_.settings}};
    header.update(log_entry(goal));
    return record(header, goal, lockstep, estimated_track, flight);
  }

  Result record(const std::vector<Leg>& legs, bool lockstep, bool estimated_track,
                const Flight& flight) const {
    return record({{"mission", mission_->file.string()}, {"legs", mission_->describe(legs)}},
                  legs.back().goal, lockstep, estimated_track, flight);
  }

  Result record(nlohmann::ordered_json header, const Goal& goal, bool lockstep, bool estimated_track,
                const Flight& flight) const {
    header.update({{"vehicle", typed_.url},
                   {"camera", without_credentials(typed_.camera.name())},
                   {"shadow", typed_.shadow}});
    Recorder recorder({typed_.out, header, lockstep, estimated_track}, typed_.video,
                      typed_.view && typed_.built_in());
    FlightOptions options{.limits = mission_ ? mission_->limits : typed_.limits.limits(),
                          .land_at_end = !typed_.stay,
                          .interrupted = catch_interruptions()};
    recorder.listen_to(options);
    if (!lockstep) never_wait_for_terminal();
    return recorder.finish(mission_ ? mission_->file.stem().string() : typed_.route.skill, goal,
                           flight(options));
  }

  FlyOptions typed_;
  LiveView live_view_;
  std::vector<Vec2> route_W_;
  std::shared_ptr<const Model> model_;
  Config skill_options_;
  std::optional<Mission> mission_;
  Needs needs_;
};

const bool kRegistered =
    register_command<Fly>("fly", "Fly a skill or a mission, in the simulator or on a vehicle",
                          "whimbrel fly altitude --world town --video --out runs/town");

}  // namespace
}  // namespace whimbrel
