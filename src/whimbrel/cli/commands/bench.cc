#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <numeric>

#include "whimbrel/cli/commands/view_options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/benchmarks.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel {
namespace {

constexpr double kStepS = 0.005;  // Of the physics, in a flight and in a take-off.

// Repeats whole rounds of `count` pieces of work, after one round to warm up.
template <class Round>
double per_second(double duration_s, size_t count, const Round& round) {
  using Clock = std::chrono::steady_clock;
  round();
  const Clock::time_point start = Clock::now();
  for (int rounds = 1;; ++rounds) {
    round();
    const double elapsed_s = std::chrono::duration<double>(Clock::now() - start).count();
    if (elapsed_s >= duration_s) return static_cast<double>(rounds * count) / elapsed_s;
  }
}

class Bench : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    view_.declare(arguments);
    arguments.text("--only", only_, "physics, step, camera or decision");
    arguments.text("--model", model_, "The model that decides: a file, or a skill's name");
    arguments.number("--seconds", duration_s_, 0.01, 600, "How long each part runs");
  }

  Result run() override {
    const std::vector<std::string> parts = {"physics", "step", "camera", "decision"};
    if (!only_.empty() && std::ranges::find(parts, only_) == parts.end()) {
      throw InputError("--only: '{}' is unknown; {}", only_, suggest(only_, parts));
    }
    const auto wanted = [&](const char* part) { return only_.empty() || only_ == part; };
    if (wanted("physics")) note("physics_steps_per_s", measure_physics_steps_per_s(duration_s_), "one core");
    if (wanted("step")) time_whole_step();
    if (wanted("camera")) time_camera();
    if (wanted("decision")) time_decision();
    result_.text.pop_back();
    return result_;
  }

 private:
  void note(const char* name, double value, const std::string& remark) {
    result_.json[name] = value;
    result_.text += fmt::format("{:<30} {:>10.4g}  {}\n", name, value, remark);
  }

  // With no --pose, the camera circles the middle of the world, 8 m above whatever is there, and looks
  // inwards.
  std::vector<Pose> poses_in(const Scene& scene) const {
    if (!view_.pose.empty()) return {view_.X_WC()};
    std::vector<Pose> poses;
    for (int step = 0; step < 16; ++step) {
      const double yaw_rad = step * kPi / 8;
      const Vec2 point_W = -40 * Vec2(std::cos(yaw_rad), std::sin(yaw_rad));
      const std::optional<Hit> top = scene.top_at(point_W);
      poses.push_back({{point_W.x(), point_W.y(), 8 + (top ? top->point_W.z() : 0)},
                       from_roll_pitch_yaw(0, radians(10), yaw_rad)});
    }
    return poses;
  }

  void time_camera() {
    const CameraOptions camera{.lens = view_.lens()};
    const Scene scene(view_.open());
    Light light = scene.world().light;
    light.shadows = true;
    const std::vector<Pose> poses = poses_in(scene);
    const auto frames_per_s = [&] {
      return per_second(duration_s_, poses.size(), [&] {
        for (const Pose& X_WC : poses) render(scene, light, X_WC, camera);
      });
    };
    note("camera_frames_per_s", frames_per_s(), view_.size + " with shadows, all threads");
    note("camera_frames_per_s_one_core", tbb::task_arena(1).execute(frames_per_s), "");
  }

  void time_whole_step() {
    note("whole_steps_per_s", measure_batch_speedup(duration_s_) / kStepS,
         "of 5 ms, with autopilot, wind and sensors: 1,024 take-offs, one core");
    note("whole_steps_per_s_one_vehicle", measure_one_vehicle_speedup(duration_s_) / kStepS,
         "the same for one vehicle, with position control and collisions");
  }

  void time_decision() {
    const std::vector<double> times_s =
        measure_decisions_s(model_, {640, 480}, {.seed = view_.seed}, duration_s_);
    note("decision_ms",
         1e3 * std::reduce(times_s.begin(), times_s.end()) / static_cast<double>(times_s.size()),
         fmt::format("from a 640x480 frame to a command, one core: the mean of {}", times_s.size()));
    note("decision_ms_p95", 1e3 * times_s[times_s.size() * 95 / 100], "their 95th percentile");
  }

  ViewOptions view_{.size = "200x200"};
  std::string only_;
  std::string model_ = "altitude";
  double duration_s_ = 1;
  Result result_;
};

const bool kRegistered = register_command<Bench>(
    "bench", "Measure the speed of the physics, the camera and a decision", "whimbrel bench --json");

}  // namespace
}  // namespace whimbrel
