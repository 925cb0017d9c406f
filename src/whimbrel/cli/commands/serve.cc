#include "whimbrel/cli/commands/scenario_options.h"
#include "whimbrel/cli/fly/recorder.h"
#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/flight/log.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/link/mavlink/remote.h"
#include "whimbrel/serve/rig.h"

namespace whimbrel {
namespace {

constexpr double kSlice_s = 0.02;
constexpr int kFlyPortOffset = 1000;

class Serve : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("AUTOPILOT", autopilot_, "ardupilot or px4");
    declare_scenario(arguments, request_);
    arguments.seed(request_.seed);
    arguments.numbers("--start", request_.start, 3, 3, "X,Y,Z; the vehicle stands on the surface below it");
    arguments.numbers("--target", request_.target, 2, 3, "X,Y for the vehicle to face");
    arguments.text("--host", rig_.host, "The address to listen on");
    arguments.integer("--port", port_, 1, 65535, "For the physics: UDP 9002 for ArduPilot, TCP 4560 for PX4");
    arguments.integer("--camera-port", camera_port_, 1, 65535,
                      "For `fly --camera sim://HOST:PORT`; by default 1000 from --port");
    arguments.path("--program", rig_.program,
                   "Also start this software-in-the-loop build, set up for the vehicle");
    arguments.integer("--mavlink-port", rig_.mavlink_port, 1, 65535, "The UDP port to which --program sends");
    arguments.number("--speedup", rig_.speedup, 0.01, 1e6,
                     "Run at most this many times real time; by default 1, or ArduPilot's own --speedup");
    arguments.number("--duration", duration_s_, 0.001, 1e9,
                     "Stop after these simulated seconds, not at Ctrl-C");
    arguments.path("--out", out_, "A folder for the autopilot's parameters and the true track.csv");
    arguments.overwrite(overwrite_);
    arguments.require("AUTOPILOT");
  }

  Result run() override {
    const bool px4 = is_px4();
    if (!out_.empty()) refuse_overwrite(out_ / kTrackFile, overwrite_);
    rig_.autopilot = px4 ? sitl::Autopilot::kPx4 : sitl::Autopilot::kArduPilot;
    rig_.port = port_.value_or(px4 ? 4560 : 9002);
    rig_.interrupted = catch_interruptions();
    const int camera_port = camera_port_.value_or(rig_.port + (rig_.port < 64536 ? 1 : -1) * kFlyPortOffset);
    const Scenario scenario = draw_scenario();
    mavlink::SimulationServer server(rig_.host, camera_port);
    Rig rig(scenario.scene, scenario.start, scenario.sim, scenario.random, rig_);
    if (!out_.empty()) write_parameters(sitl::parameters_for(rig.setup()));

    const Vec3 start_W = rig.truth().X_WB.position;
    log_info(
        fmt::format("serving {} on {} {}:{}; the vehicle stands at {:.1f},{:.1f},{:.1f}. To fly it:\n"
                    "  whimbrel fly altitude --vehicle udp://127.0.0.1:{} --camera sim://{}:{} "
                    "--target={:.1f},{:.1f} --out DIR",
                    px4 ? "PX4" : "ArduPilot", px4 ? "TCP" : "UDP", rig_.host, rig_.port, start_W.x(),
                    start_W.y(), start_W.z(), rig_.mavlink_port, rig_.host, camera_port,
                    scenario.goal.target_W.x(), scenario.goal.target_W.y()));
    if (!px4 && rig_.program.empty()) {
      log_info(
          "start arducopter with --model JSON:127.0.0.1 and the parameters that --out writes: it needs an X "
          "frame");
    }
    serve(rig, server);
    if (!out_.empty()) write_track(rig.body());
    return summarise(rig);
  }

 private:
  bool is_px4() const {
    const std::string name = lower_case(autopilot_);
    if (name == "ardupilot" || name == "px4") return name == "px4";
    throw InputError("there is no autopilot '{}'; {}", autopilot_, suggest(name, {"ardupilot", "px4"}));
  }

  // That of `fly altitude`, but a route is made up only in a generated world that is given no start.
  Scenario draw_scenario() {
    const bool placed = !request_.start.empty() || (!request_.world.empty() && !is_generated(request_.world));
    if (placed && request_.target.empty()) {
      request_.target = {30, 0};
      for (size_t i = 0; i < 2 && !request_.start.empty(); ++i) request_.target[i] += request_.start[i];
    }
    return find_lab("altitude").scenario(request_, {.camera = Pinhole()});
  }

  void serve(Rig& rig, mavlink::SimulationServer& server) const {
    bool told = false;
    while (!*rig_.interrupted && rig.body().time_s() < duration_s_.value_or(1e30) - 1e-6) {
      try {
        if (!server.answer(rig))
          rig.advance_to(std::min(rig.body().time_s() + kSlice_s, duration_s_.value_or(1e30)));
      } catch (const JobError& error) {
        if (rig.body().time_s() == 0) throw;
        return log_warning(error.what());  // The track so far is still worth having.
      }
      if (rig.body().collision() && !std::exchange(told, true)) log_warning(describe_collision(rig));
    }
  }

  static std::string describe_collision(const Rig& rig) {
    const Collision& hit = *rig.body().collision();
    return fmt::format("hit {} at {:.1f},{:.1f},{:.1f} after {:.1f} s", *rig.truth().collided_with,
                       hit.point_W.x(), hit.point_W.y(), hit.point_W.z(), hit.time_s);
  }

  // The same ones are left by a run that no autopilot joined. Others may be the user's own.
  void write_parameters(const std::string& text) const {
    const fs::path file = out_ / "parameters.txt";
    if (fs::exists(file) && read_file(file) != text) refuse_overwrite(file, overwrite_);
    write_file(file, text);
  }

  void write_track(const Body& body) const {
    std::string rows = track_header(false);
    for (const TrackPoint& point : body.track())
      rows += track_row({point.time_s, point.X_WB, point.velocity_W}, 0);
    write_file(out_ / kTrackFile, rows);
  }

  static Result summarise(const Rig& rig) {
    const auto& hit = rig.body().collision();
    Result result{{{"simulated_s", rig.body().time_s()},
                   {"real_time_factor", rig.real_time_factor()},
                   {"collided", hit.has_value()}},
                  fmt::format("Simulated {:.1f} s at {:.1f} times real time; {}.", rig.body().time_s(),
                              rig.real_time_factor(), hit ? describe_collision(rig) : "no collision"),
                  hit.has_value()};
    if (hit) {
      result.json["collision"] = {{"object", *rig.truth().collided_with},
                                  {"time_s", hit->time_s},
                                  {"point", {hit->point_W.x(), hit->point_W.y(), hit->point_W.z()}}};
    }
    return result;
  }

  std::string autopilot_;
  ScenarioRequest request_{.wind_m_s = 0};
  RigOptions rig_{.mavlink_port = 14550};
  std::optional<int> port_;
  std::optional<int> camera_port_;
  std::optional<double> duration_s_;
  fs::path out_;
  bool overwrite_ = false;
};

const bool kRegistered = register_command<Serve>(
    "serve", "Be the physics of an autopilot's software-in-the-loop build",
    "whimbrel serve ardupilot --world town --program ~/ardupilot/build/sitl/bin/arducopter");

}  // namespace
}  // namespace whimbrel
