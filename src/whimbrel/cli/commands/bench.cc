#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <chrono>

#include "whimbrel/cli/commands/view_options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/lab/evaluation.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel {
namespace {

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
    arguments.text("--only", only_, "physics, camera or decision");
    arguments.text("--model", model_, "The model that decides: a file, or a skill's name");
    arguments.number("--seconds", duration_s_, 0.01, 600, "How long each part runs");
  }

  Result run() override {
    const std::vector<std::string> parts = {"physics", "camera", "decision"};
    if (!only_.empty() && std::ranges::find(parts, only_) == parts.end()) {
      throw InputError("--only: '{}' is unknown; {}", only_, suggest(only_, parts));
    }
    const auto wanted = [&](const char* part) { return only_.empty() || only_ == part; };
    if (wanted("physics")) note("physics_steps_per_s", measure_physics_steps_per_s(duration_s_), "one core");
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

  // Replays the start of a real flight, so that the skill's memory has work to do.
  void time_decision() {
    constexpr size_t kFrames = 60;
    const std::string skill = Model(model_).info().skill;
    const SkillMaker make_skill = skill_maker(skill, model_, {});
    Needs needs = make_skill({})->needs();
    needs.camera->height = 640 * needs.camera->height / needs.camera->width;
    needs.camera->width = 640;
    const Scenario scenario = find_lab(skill).scenario({.seed = view_.seed}, needs);
    std::vector<Observation> flight;
    fly_trial(scenario, make_skill(scenario.goal),
              {.land_at_end = false,
               .should_stop = [&] { return flight.size() >= kFrames; },
               .on_decision = [&](const Observation& observation,
                                  const Decision&) { flight.push_back(observation); }});
    const double decisions_per_s = per_second(duration_s_, flight.size(), [&] {
      const std::shared_ptr<Skill> pilot = make_skill(scenario.goal);
      for (const Observation& observation : flight) pilot->decide(observation);
    });
    note("decision_ms", 1000 / decisions_per_s,
         fmt::format("from a {}x{} frame to a command, one core", needs.camera->width, needs.camera->height));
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
