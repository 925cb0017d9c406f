#include "whimbrel/cli/fly/simulator.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/trial.h"

namespace whimbrel {
namespace {

class BuiltInSimulator : public Simulator {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("--world", request_.world, "A kind of generated world, or an SDF file");
    arguments.integer("--flight", request_.flight, 0, 1'000'000'000,
                      "Which of the seed's flights, as `eval` numbers them");
    arguments.text("--light", request_.light, "One of day, overcast, dusk, night, fog and glare");
    arguments.number("--wind", request_.wind_m_s, 0, 40, "The peak gust, m/s");
    arguments.text("--airframe", request_.airframe, "A name in vehicles/, or a file");
    arguments.texts("--textures", request_.textures, "Folders of photo textures and panoramas to mix in");
    arguments.flag("--blank-camera", request_.blank_camera, "Give the skill featureless frames");
    arguments.flag("--depth-camera", request_.depth_camera, "Give the frames depth too, which avoid uses");
  }

  std::string world() const override { return request_.world; }

  const Scenario& scenario(const Route& route, const Needs& needs) override {
    if (!scenario_) {
      request_.seed = route.seed;
      request_.start = route.start;
      request_.target = route.target;
      request_.speed_m_s = route.speed_m_s;
      scenario_ = find_lab(route.skill).scenario(request_, needs);
    }
    return *scenario_;
  }

  std::optional<Goal> goal() const override {
    if (scenario_) return scenario_->goal;
    const std::pair<const char*, bool> given[] = {
        {"--world", !request_.world.empty()},       {"--flight", request_.flight != 0},
        {"--light", !request_.light.empty()},       {"--wind", request_.wind_m_s.has_value()},
        {"--airframe", !request_.airframe.empty()}, {"--textures", !request_.textures.empty()},
        {"--blank-camera", request_.blank_camera}, {"--depth-camera", request_.depth_camera}};
    for (const auto& [option, is_given] : given) {
      if (is_given)
        throw InputError(
            "{} describes our simulator, and this --vehicle has a world of its own; leave it out", option);
    }
    return std::nullopt;
  }

  Flown fly(std::shared_ptr<Skill> skill, const FlightOptions& options) override {
    const Trial trial = fly_trial(*scenario_, std::move(skill), options);
    Flown flown{name_of(trial.outcome), trial.cause, trial.duration_s};
    for (const TrackPoint& point : trial.track)
      flown.true_path.push_back({point.time_s, point.X_WB, point.velocity_W});
    flown.sections = {{"Path", flight_plots(*scenario_, trial, "The flight")}};
    return flown;
  }

 private:
  ScenarioRequest request_;
  std::optional<Scenario> scenario_;
};

const bool kRegistered = (simulator() = std::make_unique<BuiltInSimulator>()) != nullptr;

}  // namespace
}  // namespace whimbrel
