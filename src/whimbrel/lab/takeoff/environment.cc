#include "whimbrel/lab/takeoff/environment.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"

namespace whimbrel::takeoff {
namespace {

constexpr double kLongestTickS = 0.005;
constexpr int kHints = 14;
constexpr double kAreaM = 3;  // The study's.
constexpr double kHardLandingMS = 1;
const Vec3 kGoal_W(0, 0, kGoalHeightM);

}  // namespace

Task Task::parse(const Config& recipe, const Airframe& airframe, std::optional<double> gust_m_s) {
  const Config config = recipe["task"];
  config.allow_keys({"episode_s", "randomise", "reward", "costs"});
  Task task{airframe, Options::parse(recipe["fly"]), gust_m_s.value_or(usual_gust_m_s(airframe))};
  task.options.rotors = static_cast<int>(airframe.rotors.size());
  task.options.hover_speed = airframe.hover_speed();
  config.read("episode_s", task.episode_s, 1, 600);
  config.read("randomise", task.randomise);
  task.study_reward = config["reward"] && config["reward"].choice({"default", "study"}) == "study";
  task.costs = Costs::parse(config["costs"]);
  return task;
}

TakeoffEnvironment::TakeoffEnvironment(Task task, int copies, Random random)
    : task_(std::move(task)),
      random_(random),
      fleet_(task_.airframe, copies),
      step_s_(1 / task_.options.decisions_per_s),
      ticks_(static_cast<int>(std::ceil(step_s_ / kLongestTickS - 1e-9))),
      copies_(copies) {
  for (int i = 0; i < copies; ++i) {
    copies_[i].wiring = make_wiring(task_.options);
    copies_[i].commands.resize(static_cast<size_t>(kLongestDelayS / step_s_) + 2);
    fleet_.set_floor(i, Floor(Vec3::UnitZ(), -task_.airframe.leg_m));
  }
  const Wiring& wiring = *copies_.front().wiring;
  const bool discrete = task_.options.control == Options::Control::kDiscrete;
  sizes_ = {copies, wiring.inputs(), kHints, discrete ? 1 : wiring.outputs(),
            discrete ? wiring.outputs() : 0};
}

void TakeoffEnvironment::restart(int copy, std::span<float> row) {
  Copy& own = copies_[copy];
  const Random random = random_.fork("copy", copy).fork("episode", own.episodes++);
  Conditions drawn =
      (task_.randomise ? varied_conditions : plain_conditions)(task_.airframe, task_.gust_m_s, random);
  const Estimator estimator(drawn.noise, random.fork("estimate"));
  Flight& flight = own.flight.emplace(std::move(drawn), estimator);
  const Conditions& conditions = flight.conditions;
  flight.delay_ticks = static_cast<int>(std::lround(conditions.delay_s / step_s_ * ticks_));
  flight.earlier_wind_W = conditions.wind.velocity_W();
  flight.episode.last.position = conditions.start.X_WB.position - kGoal_W;

  std::array<double, kMaxRotors> speeds{};
  if (conditions.airborne) speeds.fill(task_.options.hover_speed);
  fleet_.vary(copy, conditions.airframe, conditions.attitude_gain_per_s);
  fleet_.place(copy, conditions.start);
  fleet_.spin_rotors(copy, std::span(speeds).first(task_.options.rotors));
  fleet_.aim(copy, {.thrust_over_weight = conditions.airborne ? 1.0 : 0.0});
  // The heading to keep is east, whatever the start's.
  own.wiring->begin({.X_WB = {conditions.start.X_WB.position}, .velocity_W = conditions.start.velocity_W},
                    conditions.airborne);
  write_row(copy, conditions.start, row);
}

void TakeoffEnvironment::step(std::span<const float> actions, std::span<float> rows, std::span<float> rewards,
                              std::span<Ending> endings) {
  const size_t width = sizes_.actions;
  for (int i = 0; i < sizes_.copies; ++i) {
    Copy& copy = copies_[i];
    if (!copy.flight) throw InputError("copy {} of the take-off has not been started", i);
    Flight& flight = *copy.flight;
    copy.wiring->act(actions.subspan(i * width, width), copy.commands[flight.steps % copy.commands.size()]);
    flight.earlier_wind_W = flight.conditions.wind.velocity_W();
    flight.conditions.wind.advance(step_s_, flight.episode.last.position.z() + kGoalHeightM, Vec3::Zero());
    fleet_.set_wind(i, 0.5 * (flight.earlier_wind_W + flight.conditions.wind.velocity_W()));
  }
  for (int tick = 0; tick < ticks_; ++tick) {
    for (int i = 0; i < sizes_.copies; ++i) deliver(i, tick);
    if (task_.options.control != Options::Control::kMotors) fleet_.control_attitude(step_s_ / ticks_);
    fleet_.step(step_s_ / ticks_);
  }
  for (int i = 0; i < sizes_.copies; ++i) {
    Flight& flight = *copies_[i].flight;
    const BodyState state = fleet_.state(i);
    const Vec3 from_W = flight.episode.last.position;
    ++flight.steps;
    flight.episode.watch(step_s_, state.X_WB, kGoal_W);
    flight.estimator.advance(step_s_);
    write_row(i, state, rows.subspan(i * static_cast<size_t>(sizes_.row()), sizes_.row()));

    const BodyState from_goal{flight.episode.last, state.velocity_W, state.angular_velocity_B};
    Move move{from_W, from_goal, fleet_.on_floor(i), has_failed(i, state), 0};
    for (size_t a = 0; a < width; ++a) {
      const float change = actions[i * width + a] - std::exchange(flight.action[a], actions[i * width + a]);
      move.action_change += change * change;
    }
    rewards[i] =
        static_cast<float>(task_.study_reward ? study_reward(move) : default_reward(move, task_.costs));
    const std::optional<double>& drill_s = flight.conditions.drill_s;
    const bool over =
        flight.episode.held() || flight.episode.time_s > drill_s.value_or(task_.episode_s) - 1e-6;
    endings[i] = move.failed ? Ending::kFailed : over ? Ending::kTruncated : Ending::kNone;
    if (endings[i] != Ending::kNone && !drill_s) finished_.emplace_back(i, flight.episode);
  }
}

void TakeoffEnvironment::deliver(int copy, int tick) {
  Copy& own = copies_[copy];
  Conditions& conditions = own.flight->conditions;
  for (int late = own.flight->delay_ticks - tick, step = own.flight->steps; late >= 0 && step >= 0;
       late -= ticks_, --step) {
    if (late > 0) continue;
    const Command& command = own.commands[step % own.commands.size()];
    if (const auto* attitude = std::get_if<AttitudeCommand>(&command)) {
      Quat q_WB = attitude->q_WB;
      if (conditions.easing) q_WB = conditions.easing->follow(q_WB, step_s_, conditions.attitude_gain_per_s);
      fleet_.aim(copy, {own.flight->estimator.true_attitude(q_WB), attitude->thrust_over_weight});
    } else {
      fleet_.command_rotors(copy, std::get<MotorCommand>(command).speeds);
    }
  }
}

void TakeoffEnvironment::write_row(int copy, const BodyState& state, std::span<float> row) {
  const Flight& flight = *copies_[copy].flight;
  copies_[copy].wiring->sense(flight.estimator.estimate(flight.episode.time_s, state), kGoal_W, row);

  const Conditions& conditions = flight.conditions;
  const Airframe& airframe = conditions.airframe;
  const Vec2 position_W = state.X_WB.position.head<2>();
  const Vec2 velocity_W = state.velocity_W.head<2>();
  const Vec2 wind_W = conditions.wind.velocity_W().head<2>();
  const Vec2 wind_change_W = (wind_W - flight.earlier_wind_W.head<2>()) / step_s_;
  const double drift_m = position_W.norm();
  Eigen::Vector<double, kHints> hints;
  hints << 10 / (1 + 2.5 * drift_m) * position_W, 10 / (1 + 2.5 * drift_m) * drift_m,
      4 / (1 + velocity_W.norm()) * velocity_W, 0.25 * wind_W, 0.25 * wind_W.norm(),
      wind_change_W / (4 + 0.3 * wind_change_W.norm()), conditions.delay_s / kLongestDelayS,
      airframe.rotor_drag_kg_per_rad / (task_.airframe.rotor_drag_kg_per_rad + 1e-12) - 1,
      5 * (airframe.thrust_n_per_rad2_s2 * task_.airframe.mass_kg /
               (task_.airframe.thrust_n_per_rad2_s2 * airframe.mass_kg) -
           1),
      conditions.attitude_gain_per_s - kAttitudeGainPerS;
  Eigen::Vector<float, kHints>::Map(&row[sizes_.observations]) = hints.cast<float>();
}

bool TakeoffEnvironment::has_failed(int copy, const BodyState& state) const {
  const Vec3& p_W = state.X_WB.position;
  const Quat& q_WB = state.X_WB.rotation;
  const double upright = 1 - 2 * (q_WB.x() * q_WB.x() + q_WB.y() * q_WB.y());
  const double least_upright = p_W.z() < 1.5 * task_.airframe.leg_m ? 0.82 : 0.2;  // 35 and 78 degrees.
  return !(upright > least_upright) || p_W.head<2>().squaredNorm() > kAreaM * kAreaM ||
         p_W.z() > 2 * kGoalHeightM || fleet_.impact_m_s(copy) > kHardLandingMS;
}

}  // namespace whimbrel::takeoff
