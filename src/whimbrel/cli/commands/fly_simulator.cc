#include <opencv2/imgcodecs.hpp>

#include "whimbrel/cli/commands/scenario_options.h"
#include "whimbrel/cli/fly/simulator.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/mission/lab.h"
#include "whimbrel/lab/mission/poster.h"
#include "whimbrel/lab/trial.h"
#include "whimbrel/lab/truth_log.h"

namespace whimbrel {
namespace {

std::vector<Estimate> path_of(const std::vector<TrackPoint>& track) {
  std::vector<Estimate> path;
  path.reserve(track.size());
  for (const TrackPoint& point : track) path.push_back({point.time_s, point.X_WB, point.velocity_W});
  return path;
}

class BuiltInSimulator : public Simulator {
 public:
  void declare(Arguments& arguments) override {
    declare_scenario(arguments, request_);
    arguments.integer("--flight", request_.flight, 0, 1'000'000'000,
                      "Which of the seed's flights, as `eval` numbers them");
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

  const Scenario& scenario(const Route& route, const Mission& mission) override {
    if (!scenario_) {
      request_.seed = route.seed;
      request_.start = route.start;
      mission::Setting setting = mission::draw_setting(mission, request_);
      scenario_ = std::move(setting.scenario);
      places_ = std::move(setting.places);
    }
    return *scenario_;
  }

  Places places() const override { return places_; }

  std::optional<Goal> goal() const override {
    if (scenario_) return scenario_->goal;
    const std::pair<const char*, bool> given[] = {
        {"--world", !request_.world.empty()},       {"--flight", request_.flight != 0},
        {"--light", !request_.light.empty()},       {"--wind", request_.wind_m_s.has_value()},
        {"--airframe", !request_.airframe.empty()}, {"--textures", !request_.textures.empty()},
        {"--blank-camera", request_.blank_camera},  {"--depth-camera", request_.depth_camera}};
    for (const auto& [option, is_given] : given) {
      if (is_given)
        throw InputError(
            "{} describes our simulator, and this --vehicle has a world of its own; leave it out{}", option,
            request_.airframe.empty() ? "" : ", and give the vehicle's size with --radius");
    }
    return std::nullopt;
  }

  void write_truth(const fs::path& file) override {
    scenario_->watch = [log = std::make_shared<TruthLog>(file)](const Body& body) { log->add(body); };
  }

  Flown fly(std::shared_ptr<Skill> skill, const FlightOptions& options) override {
    const Trial trial = fly_trial(*scenario_, std::move(skill), options);
    Flown flown{name_of(trial.outcome), trial.cause, trial.duration_s};
    flown.true_path = path_of(trial.track);
    flown.sections = {{"Path", flight_plots(*scenario_, trial, "The flight")}};
    return flown;
  }

  Flown fly(const Mission& mission, const FlightOptions& options) override {
    const mission::Setting setting{*scenario_, places_};
    const mission::Attempt attempt = mission::attempt(mission, setting, options);
    Flown flown = flown_mission(attempt.result);
    flown.true_path = path_of(attempt.track);
    flown.sections = {{"Path", mission::plots(mission, setting, attempt, "The flight")}};
    return flown;
  }

  void draw_poster(const Mission& mission, const Flown& flown, const fs::path& log_folder,
                   const fs::path& file) const override {
    write_image(file,
                mission::draw_poster(mission, *scenario_, flown.mission, flown.true_path,
                                     LoggedFlight::read(log_folder)),
                true, {cv::IMWRITE_JPEG_QUALITY, 75, cv::IMWRITE_JPEG_OPTIMIZE, 1});
  }

 private:
  Places places_;
  ScenarioRequest request_;
  std::optional<Scenario> scenario_;
};

const bool kRegistered = (simulator() = std::make_unique<BuiltInSimulator>()) != nullptr;

}  // namespace
}  // namespace whimbrel
