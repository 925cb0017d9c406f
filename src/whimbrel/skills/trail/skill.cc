#include "whimbrel/skills/trail/skill.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/contrast.h"
#include "whimbrel/skills/levelling.h"
#include "whimbrel/skills/trail/pilot.h"

namespace whimbrel {
namespace trail {
namespace {

// Where each of our values is in the model's output.
std::array<size_t, kValueCount> find_values(const Model& model) {
  const Config listed = Config::parse(model.info().recipe, model.path().string())["train"]["values"];
  std::vector<std::string> names;
  if (listed && model.has_output("values")) {
    for (const Config& item : listed.items()) names.push_back(item["column"].text());
  }
  std::array<size_t, kValueCount> places{};
  for (size_t i = 0; i < places.size(); ++i) {
    places.at(i) = std::ranges::find(names, kValueNames.at(i)) - names.begin();
    if (places.at(i) == names.size()) {
      throw InputError("{} does not measure '{}'; fly it with --set law=classes", model.path().string(),
                       kValueNames.at(i));
    }
  }
  return places;
}

// The nearest depth in the cells around the point that the vehicle is heading for.
double clear_ahead_m(const cv::Mat& log_depth, const Pinhole& lens, double pitch_rad) {
  const double horizon = 0.5 - lens.focal_px() * std::tan(pitch_rad) / lens.height;
  const int row = std::clamp(static_cast<int>(std::lround(horizon * log_depth.rows)), 1, log_depth.rows - 1);
  const cv::Mat1f cells = log_depth(cv::Rect((log_depth.cols - 1) / 2, row - 1, 2 - log_depth.cols % 2, 2));
  return std::exp(*std::min_element(cells.begin(), cells.end()));
}

class TrailSkill : public Skill {
 public:
  TrailSkill(std::shared_ptr<const Model> model, const Goal& goal, const Options& options)
      : model_(std::move(model)), options_(options), pilot_(goal, options) {
    for (size_t i = 0; i < classes_.size(); ++i) {
      const std::optional<int> index = model_->info().find_class(kClassNames.at(i));
      if (!index) {
        throw InputError("{} has no class '{}'; the trail skill needs left, centre and right",
                         model_->path().string(), kClassNames.at(i));
      }
      classes_.at(i) = *index;
    }
    if (options.law == Options::Law::kWays) values_ = find_values(*model_);
  }

  Needs needs() const override {
    const cv::Size input = model_->info().input_size;
    const int width = options_.frame_aspect > 0 ? cvRound(options_.frame_aspect * input.height) : input.width;
    return {.camera = Pinhole{width, input.height, *model_->info().horizontal_fov_rad},
            .decisions_per_s = options_.decisions_per_s,
            .launch_height_m = options_.height_m,
            .usual_speed_m_s = options_.speed_m_s,
            .largest_radius_m = 0.5};
  }

  Decision decide(const Observation& observation) override {
    const bool is_new = std::exchange(frame_time_s_, observation.frame->time_s) != observation.frame->time_s;
    Sight sight;
    if (is_new) sight = look(*observation.frame);
    Decision decision = pilot_.decide(observation, is_new ? &sight : nullptr);
    for (size_t i = 0; i < classes_.size(); ++i)
      decision.classes.emplace_back(kClassNames.at(i), shares_.at(i));
    return decision;
  }

 private:
  Sight look(const Frame& frame) {
    const Pinhole view = *needs().camera;
    cv::Mat rgb = resize_area(frame.rgb, {view.width, view.height});
    const bool blank = contrast_of(rgb, {12, 8}).norm() < 2;
    if (options_.level_frames)
      rgb = level_image(rgb, frame.lens.horizontal_fov_rad, tilt_from_view(frame.X_WC.rotation));
    const Prediction prediction = model_->predict(rgb);
    for (size_t i = 0; i < classes_.size(); ++i) shares_.at(i) = prediction.probabilities[classes_.at(i)];

    Sight sight{frame.X_WC.position, yaw_of(frame.X_WC.rotation)};
    options_.law == Options::Law::kWays ? read_values(prediction.values, sight) : read_classes(sight);
    if (blank) sight.values = {0};
    if (const auto depth = prediction.maps.find("depth"); depth != prediction.maps.end() && !blank) {
      const double pitch_rad =
          options_.level_frames ? kLevelledPitchRad : roll_pitch_yaw(frame.X_WC.rotation).y();
      sight.clear_m = clear_ahead_m(depth->second[0], view, pitch_rad);
    }
    return sight;
  }

  void read_values(const std::vector<float>& values, Sight& sight) const {
    for (size_t i = 0; i < values_.size(); ++i) sight.values.at(i) = values.at(values_.at(i));
    for (const Value logit : {kOnTrail, kFork, kBranch, kLog})
      sight.values.at(logit) = 1 / (1 + std::exp(-sight.value(logit)));
  }

  // It turns by the difference between left and right, and goes as fast as the centre is likely.
  void read_classes(Sight& sight) const {
    const auto [left, centre, right] = shares_;
    const bool fork = std::min(left, right) > 0.35;
    sight.values[kOnTrail] = std::min(1.0, 3 * (std::ranges::max(shares_) - 1.0 / 3) + (fork ? 0.7 : 0.3));
    sight.values[kFork] = fork ? 1 : 0;
    for (size_t ring = 0; ring < kRingsM.size(); ++ring) {
      sight.values.at(kLeftmost + ring) = kClassStepRad * (fork ? 1 : left - right);
      sight.values.at(kRightmost + ring) = kClassStepRad * (fork ? -1 : left - right);
    }
    sight.pace = 0.4 + 0.6 * centre;
  }

  std::shared_ptr<const Model> model_;
  Options options_;
  Pilot pilot_;
  std::array<int, 3> classes_{};
  std::array<size_t, kValueCount> values_{};
  std::array<float, 3> shares_{};
  std::optional<double> frame_time_s_;
};

}  // namespace
}  // namespace trail

std::unique_ptr<Skill> make_trail_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                        const Config& options) {
  const auto chosen = trail::Options::read(options);
  model->require(ModelInfo::Kind::kClassifier);
  if (!model->info().horizontal_fov_rad) {
    throw InputError(
        "{} does not say which field of view it was trained for; set camera.fov_deg in its recipe",
        model->path().string());
  }
  return std::make_unique<trail::TrailSkill>(std::move(model), goal, chosen);
}

}  // namespace whimbrel
