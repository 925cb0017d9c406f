#include "whimbrel/skills/stairs/skill.h"

#include "whimbrel/core/error.h"
#include "whimbrel/core/scan.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/stairs/law.h"

namespace whimbrel {
namespace stairs {
namespace {

constexpr double kLookPeriodS = 0.5;
constexpr double kLaunchHeightM = 0.8;
constexpr float kFaintestScore = 0.1F;
constexpr int kViewWidth = 256;
constexpr double kLargestRadiusM = 0.5;
constexpr double kUnknownRadiusM = 0.4;  // It covers every shipped vehicle.
constexpr double kLandingSearchS = 20;

// The map has no use for millimetres.
Options sized_for(const Goal& goal, Options options) {
  const double radius_m = std::round(100 * goal.vehicle_radius_m.value_or(kUnknownRadiusM)) / 100;
  options.radius_m = std::max(options.radius_m, radius_m);
  return options;
}

// A lidar that is not mounted as the user says would take a wall for the floor.
bool lidar_fits_rangefinder(const Observation& observation) {
  const std::optional<Range>& range = observation.range_down;
  const double floor_m = distance_towards(*observation.scan, 0);
  return !range || !std::isfinite(range->distance_m + floor_m) ||
         std::abs(range->distance_m - floor_m) < 0.45;
}

std::vector<Decision::Sighting> sightings_of(const Look& look) {
  std::vector<Decision::Sighting> sightings;
  sightings.reserve(look.boxes.size());
  for (const Detection& found : look.boxes) {
    sightings.push_back({"stairs", found.score,
                         found.box.scaled(1.F / static_cast<float>(look.lens.width),
                                          1.F / static_cast<float>(look.lens.height))});
  }
  return sightings;
}

class StairsSkill : public Skill {
 public:
  StairsSkill(Detector detector, const Pinhole& view, const Goal& goal, const Options& options)
      : detector_(std::move(detector)),
        view_(view),
        options_(options),
        law_(options.law == Options::Law::kMap ? make_map_law(goal, options) : make_step_law(goal, options)) {
  }

  Needs needs() const override {
    return {.camera = view_,
            .launch_height_m = kLaunchHeightM,
            .usual_speed_m_s = options_.speed_m_s,
            .lidar = true,
            .indoors = true,
            .camera_pitch_rad = radians(options_.camera_pitch_deg),
            .largest_radius_m = kLargestRadiusM,
            .landing_search_s = options_.law == Options::Law::kMap ? kLandingSearchS : 0};
  }

  void seek_landing() override { law_->seek_landing(); }

  Decision decide(const Observation& observation) override {
    if (!std::exchange(begun_, true) && !lidar_fits_rangefinder(observation))
      return give_up("the lidar and the rangefinder disagree about the floor; check the lidar's mounting");
    const Frame& frame = *observation.frame;
    std::optional<Look> look;
    if (law_->watching() && frame.time_s >= next_look_s_) {
      look = {frame.X_WC, frame.lens, detector_(frame)};
      next_look_s_ = frame.time_s + kLookPeriodS;
    }
    Decision decision = law_->move(observation, look);
    if (!law_->watching()) next_look_s_ = std::max(next_look_s_, observation.time_s + 0.1);
    decision.next_look_s =
        decision.state == Decision::State::kFlying ? next_look_s_ : std::numeric_limits<double>::infinity();
    if (look) decision.boxes = sightings_of(*look);
    return decision;
  }

 private:
  Detector detector_;
  Pinhole view_;
  Options options_;
  std::unique_ptr<Law> law_;
  bool begun_ = false;
  double next_look_s_ = 0;
};

}  // namespace

Options Options::read(const Config& config) {
  config.allow_keys(
      {"law", "speed_m_s", "height_m", "camera_pitch_deg", "min_score", "confirm", "match_scans"});
  Options options;
  if (config["law"] && config["law"].choice({"map", "steps"}) == "steps") {
    options.law = Law::kSteps;
    options.speed_m_s = 0.3;
  }
  config.read("speed_m_s", options.speed_m_s, 0.1, 2);
  config.read("height_m", options.height_m, 0.8, 1.4);
  config.read("camera_pitch_deg", options.camera_pitch_deg, 0, 30);
  config.read("min_score", options.min_score, kFaintestScore, 1);
  config.read("confirm", options.confirm);
  config.read("match_scans", options.match_scans);
  return options;
}

std::unique_ptr<Skill> make_skill(Detector detector, const Pinhole& view, const Goal& goal,
                                  const Options& options) {
  return std::make_unique<StairsSkill>(std::move(detector), view, goal, sized_for(goal, options));
}

}  // namespace stairs

std::unique_ptr<Skill> make_stairs_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                         const Config& options) {
  const auto chosen = stairs::Options::read(options);
  model->require(ModelInfo::Kind::kDetector);
  const ModelInfo& info = model->info();
  const std::optional<int> label = info.classes.size() == 1 ? 0 : info.find_class("stairs");
  if (!label) throw InputError("{} has no class 'stairs'; choose another --model", model->path().string());
  const int width = std::max(info.input_size.width, stairs::kViewWidth);
  const Pinhole view{width, width * 3 / 4, info.horizontal_fov_rad.value_or(kPi / 2)};
  const auto detect = [model = std::move(model), label](const Frame& frame) {
    std::vector<Detection> boxes = model->detect(frame.rgb, stairs::kFaintestScore);
    std::erase_if(boxes, [&](const Detection& found) { return found.label != label; });
    return boxes;
  };
  return stairs::make_skill(detect, view, goal, chosen);
}

}  // namespace whimbrel
