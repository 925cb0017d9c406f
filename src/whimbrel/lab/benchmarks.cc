#include "whimbrel/lab/benchmarks.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/thread_time.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/takeoff/environment.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel {
namespace {

class TimedSkill : public Skill {
 public:
  TimedSkill(std::shared_ptr<Skill> skill, cv::Size frame, std::vector<double>& times_s)
      : skill_(std::move(skill)), frame_(frame), times_s_(times_s) {}

  Needs needs() const override { return skill_->needs(); }
  void seek_landing() override { skill_->seek_landing(); }

  Decision decide(const Observation& observation) override {
    Observation given = observation;
    Frame& frame = *given.frame;
    cv::resize(observation.frame->rgb, enlarged_, frame_, 0, 0, cv::INTER_NEAREST);
    frame.rgb = enlarged_;
    frame.lens = {frame_.width, frame_.height, frame.lens.horizontal_fov_rad};
    const double start_s = thread_time_s();
    Decision decision = skill_->decide(given);
    if (frame.time_s >= next_look_s_) times_s_.push_back(thread_time_s() - start_s);
    next_look_s_ = std::max(decision.next_look_s, frame.time_s + 1e-6);
    return decision;
  }

 private:
  std::shared_ptr<Skill> skill_;
  cv::Size frame_;
  std::vector<double>& times_s_;
  cv::Mat enlarged_;
  double next_look_s_ = 0;
};

}  // namespace

double measure_one_vehicle_speedup(double duration_s) {
  constexpr int kTicks = 3000;
  constexpr double kTickS = 0.02;
  const Random random(0, "step benchmark");
  const auto town = std::make_shared<const Scene>(open_world("town", random));
  const SimOptions options{.wind = {.steady_W = {3, 0, 0}, .turbulence_m_s = 3, .gust_peak_m_s = 4}};
  const double start_s = thread_time_s();
  for (int flights = 1;; ++flights) {
    SimVehicle vehicle(town, {{0, 0, 60}}, options, random.fork("flight", flights));
    for (int tick = 1; tick <= kTicks; ++tick) {
      const double yaw_rad = wrap_angle(0.3 * vehicle.observe().time_s);
      vehicle.send(VelocityCommand{Vec3(4 * std::cos(yaw_rad), 4 * std::sin(yaw_rad), 0), yaw_rad});
      vehicle.wait_until(tick * kTickS);
    }
    if (vehicle.truth().collision()) throw JobError("the vehicle of the benchmark collided");
    if (const double spent_s = thread_time_s() - start_s; spent_s >= duration_s)
      return flights * kTicks * kTickS / spent_s;
  }
}

double measure_batch_speedup(double duration_s) {
  constexpr size_t kCopies = 1024;
  const Model policy("takeoff");
  const auto task =
      takeoff::Task::parse(load_recipe("takeoff", "default"), load_airframe("iris"), std::nullopt);
  takeoff::TakeoffEnvironment fleet(task, kCopies, Random(0, "step benchmark"));
  const size_t width = fleet.sizes().row();
  const size_t seen = fleet.sizes().observations;
  std::vector<float> rows(kCopies * width);
  std::vector<float> observations(kCopies * seen);
  std::vector<float> rewards(kCopies);
  std::vector<Environment::Ending> endings(kCopies, Environment::Ending::kTruncated);
  double spent_s = 0;
  double flown_s = 0;
  const auto restart_ended = [&] {
    for (size_t i = 0; i < kCopies; ++i) {
      if (endings[i] != Environment::Ending::kNone)
        fleet.restart(static_cast<int>(i), std::span(rows).subspan(i * width, width));
    }
  };
  restart_ended();
  while (spent_s < duration_s) {
    for (size_t i = 0; i < kCopies; ++i) std::copy_n(&rows[i * width], seen, &observations[i * seen]);
    const std::vector<float> actions = policy.act(observations);
    const double start_s = thread_time_s();
    fleet.step(actions, rows, rewards, endings);
    restart_ended();
    spent_s += thread_time_s() - start_s;
    flown_s += kCopies / task.options.decisions_per_s;
    fleet.take_finished();
  }
  return flown_s / spent_s;
}

std::vector<double> measure_decisions_s(const std::string& model, cv::Size frame, ScenarioRequest request,
                                        double duration_s) {
  const std::string skill = Model(model).info().skill;
  const SkillMaker make_skill = skill_maker(skill, model, {});
  const Needs needs = make_skill({})->needs();
  if (!needs.camera) throw InputError("--model {} uses no camera; name one that does", model);
  std::vector<double> times_s;
  for (const double start_s = thread_time_s(); request.flight == 0 || thread_time_s() < start_s + duration_s;
       ++request.flight) {
    const Scenario scenario = find_lab(skill).scenario(request, needs);
    fly_trial(scenario, std::make_shared<TimedSkill>(make_skill(scenario.goal), frame, times_s));
  }
  if (times_s.empty()) throw JobError("{} made no decision to time", model);
  std::ranges::sort(times_s);
  return times_s;
}

}  // namespace whimbrel
