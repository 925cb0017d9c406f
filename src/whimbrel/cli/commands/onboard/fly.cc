#include "whimbrel/cli/fly/linked_flight.h"
#include "whimbrel/cli/fly/live_view.h"
#include "whimbrel/cli/fly/options.h"
#include "whimbrel/cli/fly/recorder.h"
#include "whimbrel/core/config_value.h"
#include "whimbrel/core/csv.h"
#include "whimbrel/core/error.h"
#include "whimbrel/flight/log_entries.h"
#include "whimbrel/flight/phases.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/link/camera/video_source.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {
namespace {

std::vector<Vec2> read_route(const fs::path& file, const std::string& skill) {
  if (skill != "trail")
    throw InputError("--route is for `trail`, which has forks to choose at; leave it out");
  std::vector<Vec2> route_W;
  for (const CsvRow& row : read_csv_numbers(file, {"x", "y"}, "begin it with the line x,y")) {
    const Vec2 point_W(row.values.data());
    if (!(point_W.norm() < 1e6))
      throw InputError("{}:{}: give both x and y, in metres east and north", file.string(), row.line);
    if (route_W.empty() || (point_W - route_W.back()).norm() > 1) route_W.push_back(point_W);
  }
  if (route_W.size() < 2)
    throw InputError(
        "{}: a route needs two points that are metres apart; x and y are metres east and north, not degrees",
        file.string());
  return route_W;
}

class Fly : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("SKILL", route_.skill,
                   "A skill, or a mission: a YAML file, or a shipped one such as journey");
    arguments.text("--model", model_name_, "An ONNX file; by default the skill's shipped model");
    arguments.texts("--set", settings_, "Change one of the skill's options: KEY=VALUE");
    arguments.text("--vehicle", url_,
                   "sim, gz://MODEL, udp://HOST:PORT, tcp://HOST:PORT or serial://DEVICE:BAUD");
    arguments.numbers("--start", route_.start, 3, 3, "X,Y,Z in metres east, north and up");
    arguments.numbers("--target", route_.target, 2, 3, "X,Y,Z, or X,Y to let the skill choose its height");
    arguments.path("--route", route_file_,
                   "A rough map for choosing at forks: a CSV file with columns x and y");
    arguments.number("--speed", route_.speed_m_s, 0.05, 40, "Cruising speed, m/s");
    arguments.seed(route_.seed);
    arguments.path("--out", out_, "The folder for track.csv, report.html and the log");
    arguments.flag("--video", video_, "Also write a video of what the camera saw, with each decision");
    arguments.flag("--view", view_, "Show the flight in Rerun as it happens, and save the recording");
    live_view_.declare_viewer(arguments);
    if (simulator())
      arguments.path("--poster", poster_,
                     "Also draw a simulated mission and each leg's view in this image file");
    arguments.overwrite(overwrite_);
    if (simulator()) simulator()->declare(arguments);
    arguments.flag("--arm", arm_, "Arm and fly a real vehicle; without it, only the checks are made");
    arguments.flag("--shadow", shadow_, "Log what the skill would do while the pilot flies; send no command");
    arguments.flag("--stay", stay_, "Leave a simulated vehicle in the air at the end, instead of landing it");
    camera_.declare(arguments);
    lidar_.declare(arguments);
    limits_.declare(arguments);
    for (const auto& link : vehicle_links()) link->declare(arguments);
    arguments.require("SKILL");
    arguments.require("--out");
  }

  Result run() override {
    const bool is_mission = Mission::is_meant_by(route_.skill);
    if (arm_ && shadow_) throw InputError("--shadow sends no command, so it cannot --arm; choose one");
    Recorder::check_folder(out_, overwrite_);
    is_mission ? load_mission() : load_skill();
    if (video_ && !needs_.camera) throw InputError("'{}' uses no camera; leave out --video", route_.skill);

    if (!poster_.empty()) check_poster();
    view_ = view_ || live_view_.names_viewer();
    if (view_) live_view_.start(out_, true);
    Result result = built_in() ? fly_in_simulator() : fly_over_link();
    live_view_.finish(result);
    return result;
  }

 private:
  bool built_in() const { return simulator() && lower_case(url_) == "sim"; }

  void load_skill() {
    if (!route_file_.empty()) route_W_ = read_route(route_file_, route_.skill);
    model_ = std::make_shared<const Model>(model_name_.empty() ? route_.skill : model_name_);
    skill_options_ = skill_options(*model_, settings_);
    needs_ = skill({})->needs();
  }

  void load_mission() {
    refuse_with_mission({{"--model", !model_name_.empty(), "model"},
                         {"--set", !settings_.empty(), "options"},
                         {"--target", !route_.target.empty(), "target"},
                         {"--route", !route_file_.empty(), "route"},
                         {"--speed", route_.speed_m_s.has_value(), "speed_m_s"}});
    if (shadow_)
      throw InputError(
          "--shadow follows one skill, and cannot tell where a pilot's legs end; name the skill");
    mission_ = Mission::load(route_.skill);
    mission_->limits = limits_.limits(mission_->limits);
    needs_ = mission_->needs();
  }

  void check_poster() const {
    if (!mission_ || !built_in())
      throw InputError("--poster draws a mission in our own simulator; leave it out");
    const std::string extension = lower_case(poster_.extension().string());
    if (extension != ".jpg" && extension != ".jpeg" && extension != ".png")
      throw InputError("--poster {}: end its name in .jpg or .png", poster_.string());
    refuse_overwrite(poster_, overwrite_);
  }

  const Scenario& scenario() const {
    return mission_ ? simulator()->scenario(route_, *mission_) : simulator()->scenario(route_, needs_);
  }

  std::shared_ptr<Skill> skill(Goal goal) const {
    if (!route_W_.empty()) goal.route_W = route_W_;
    return make_skill(route_.skill, model_, goal, skill_options_);
  }

  Result fly_in_simulator() {
    if (shadow_ || !camera_.name().empty() || lidar_.given())
      throw InputError("--shadow, --camera and --lidar need another --vehicle than sim");
    scenario();
    if (view_) simulator()->write_truth(out_ / kTruthFile);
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
        record(mission_->prepare(simulator()->places()), true, false,
               [&](const FlightOptions& options) { return flown = simulator()->fly(*mission_, options); });
    if (poster_.empty()) return result;
    simulator()->draw_poster(*mission_, flown, out_, poster_);
    result.json["poster"] = poster_.string();
    result.text += "\nposter: " + poster_.string();
    return result;
  }

  // A served simulation places its vehicle itself.
  std::vector<double> start() const {
    const bool from_file =
        mission_ && route_.start.empty() && !lower_case(camera_.name()).starts_with("sim://");
    return from_file ? written_start(*mission_) : route_.start;
  }

  VehicleRequest request() const {
    VehicleRequest request{.url = url_, .camera = camera_.name(), .needs = needs_, .shadow = shadow_};
    if (const std::vector<double> start_W = start(); !start_W.empty()) request.start_W = Vec3(start_W.data());
    if (!route_.target.empty()) request.target_W = Vec2(route_.target.data());
    if (simulator()) request.scenario = [this]() -> const Scenario& { return scenario(); };
    if (simulator()) request.world = simulator()->world();
    return request;
  }

  Result fly_over_link() {
    lidar_.check(needs_);
    Connection connection = connect(request());
    if (stay_ && !connection.simulated)
      throw InputError("--stay is for simulators; a real vehicle always lands");
    const std::optional<Goal> given = simulator() ? simulator()->goal() : std::nullopt;
    const Goal goal =
        given || mission_ ? given.value_or(Goal()) : typed_goal(route_, needs_, *connection.vehicle);
    const std::vector<Leg> legs =
        mission_ ? mission_->prepare(places_of(*connection.vehicle)) : std::vector<Leg>();
    const auto with_camera = needs_.camera ? camera_.attach(connection, needs_) : nullptr;
    Vehicle& seeing = with_camera ? *with_camera : *connection.vehicle;
    const auto with_lidar = needs_.lidar ? lidar_.attach(seeing) : nullptr;
    Vehicle& vehicle = with_lidar ? *with_lidar : seeing;
    if (mission_) return fly_mission_over_link(legs, vehicle, with_camera.get(), connection);
    if (!arm_ && !shadow_ && !connection.simulated) {
      const Envelope envelope = check_before_arming(vehicle, needs_, goal, {.limits = limits_.limits()});
      throw InputError(
          "not armed. The sensors work, and the flight would keep {}. Add --arm to fly, or --shadow to watch",
          envelope.describe());
    }
    return record(goal, vehicle.lockstep(), shadow_ || !connection.truth, [&](const FlightOptions& options) {
      if (!shadow_) return fly_linked(vehicle, connection.truth, skill(goal), goal, options);
      const FlightResult result = shadow(vehicle, skill(goal), options);
      if (result.ending == Ending::kAborted) return Flown{"aborted", result.reason, result.duration_s};
      return Flown{"shadowed", "", result.duration_s};
    });
  }

  Places places_of(Vehicle& vehicle) const {
    if (simulator() && !simulator()->places().empty()) return simulator()->places();
    if (mission_->start && route_.start.empty()) find_place(mission_->start, mission_->places);
    return {{"start", start_of(vehicle, start())}};
  }

  Result fly_mission_over_link(const std::vector<Leg>& legs, Vehicle& vehicle, CameraVehicle* camera,
                               const Connection& connection) const {
    const auto equip = [camera](const Needs& needs) {
      if (camera != nullptr) camera->look(needs.camera, needs.camera_pitch_rad);
    };
    if (!arm_ && !connection.simulated) {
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
        {"skill", route_.skill}, {"model", model_->path().string()}, {"settings", settings_}};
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
    header.update({{"vehicle", url_}, {"camera", without_credentials(camera_.name())}, {"shadow", shadow_}});
    Recorder recorder({out_, header, lockstep, estimated_track}, video_, view_ && built_in());
    FlightOptions options{.limits = mission_ ? mission_->limits : limits_.limits(),
                          .land_at_end = !stay_,
                          .interrupted = catch_interruptions()};
    recorder.listen_to(options);
    if (!lockstep) never_wait_for_terminal();
    return recorder.finish(mission_ ? mission_->file.stem().string() : route_.skill, goal, flight(options));
  }

  Route route_;
  fs::path route_file_;
  std::vector<Vec2> route_W_;
  std::string model_name_;
  std::vector<std::string> settings_;
  std::string url_ = "sim";
  fs::path out_;
  fs::path poster_;
  bool video_ = false;
  bool view_ = false;
  LiveView live_view_;
  bool overwrite_ = false;
  bool arm_ = false;
  bool shadow_ = false;
  bool stay_ = false;
  CameraArguments camera_;
  LidarArguments lidar_;
  LimitArguments limits_;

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
