#include "whimbrel/skills/altitude/skill.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/skills/altitude/law.h"
#include "whimbrel/skills/levelling.h"
#include "whimbrel/skills/route.h"

namespace whimbrel {
namespace altitude {
namespace {

constexpr double kOldestRangeS = 0.4;
constexpr double kLargestRadiusM = 0.7;  // What fits inside the lane that it checks.

int class_index(const Model& model, const std::string& name) {
  if (const std::optional<int> index = model.info().find_class(name)) return *index;
  throw InputError("{} has no class '{}'; the altitude skill needs no_obstacle, obstacle and horizon",
                   model.path().string(), name);
}

class AltitudeSkill : public Skill {
 public:
  AltitudeSkill(std::shared_ptr<const Model> model, const Goal& goal, const Options& options)
      : model_(std::move(model)),
        obstacle_(class_index(*model_, "obstacle")),
        horizon_(class_index(*model_, "horizon")),
        target_W_(goal.target_W),
        options_(options),
        law_(options.law == Options::Law::kMap ? make_map_law(goal, options)
                                               : make_class_law(goal, options)) {}

  Needs needs() const override {
    const ModelInfo& info = model_->info();
    return {.camera = Pinhole{info.input_size.width, info.input_size.height, *info.horizontal_fov_rad},
            .decisions_per_s = options_.decisions_per_s,
            .launch_height_m = options_.launch_height_m,
            .usual_speed_m_s = options_.speed_m_s,
            .sight_range_m = options_.sight_range_m,
            .largest_radius_m = kLargestRadiusM};
  }

  Decision decide(const Observation& observation) override {
    if (!X_WR_) X_WR_ = route_frame(observation.estimate->X_WB, target_W_);
    look(*observation.frame);
    const Move move = law_->move(sight_, situation(observation));
    Decision decision{VelocityCommand{X_WR_->rotation * move.velocity_R,
                                      wrap_angle(yaw_of(X_WR_->rotation) + move.yaw_rad)},
                      move.state, move.status};
    for (size_t i = 0; i < model_->info().classes.size(); ++i) {
      decision.classes.emplace_back(model_->info().classes[i], sight_.prediction.probabilities[i]);
    }
    return decision;
  }

 private:
  void look(const Frame& frame) {
    sight_.is_new = frame.time_s != frame_time_s_;
    if (sight_.is_new) {
      frame_time_s_ = frame.time_s;
      cv::Mat rgb = resize_area(frame.rgb, model_->info().input_size);
      if (options_.level_frames) {
        sight_.q_CS = tilt_from_level(frame.X_WC.rotation);
        rgb = level_image(rgb, frame.lens.horizontal_fov_rad, sight_.q_CS);
      }
      sight_.prediction = model_->predict(rgb);
      sight_.obstacle = sight_.prediction.probabilities[obstacle_];
      sight_.horizon = sight_.prediction.probabilities[horizon_];
      sight_.lens = frame.lens;
      sight_.X_RC = X_WR_->inverse() * frame.X_WC * Pose{.rotation = sight_.q_CS.conjugate()};
    }
  }

  Situation situation(const Observation& observation) const {
    const Pose X_RW = X_WR_->inverse();
    Situation now{observation.time_s, X_RW * observation.estimate->X_WB,
                  X_RW.rotation * observation.estimate->velocity_W};
    const std::optional<Range>& range = observation.range_down;
    if (range && observation.time_s - range->time_s < kOldestRangeS && range->distance_m > 0) {
      now.surface_met = range->distance_m < range->max_distance_m;
      now.surface_R = X_RW * (range->X_WB * Vec3(0, 0, -std::min(range->distance_m, range->max_distance_m)));
    }
    return now;
  }

  std::shared_ptr<const Model> model_;
  int obstacle_;
  int horizon_;
  Vec2 target_W_;
  Options options_;
  std::unique_ptr<Law> law_;
  std::optional<Pose> X_WR_;
  std::optional<double> frame_time_s_;
  Sight sight_;
};

}  // namespace
}  // namespace altitude

std::unique_ptr<Skill> make_altitude_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                           const Config& options) {
  const auto chosen = altitude::Options::read(options);
  model->require(ModelInfo::Kind::kClassifier);
  if (!model->info().horizontal_fov_rad) {
    throw InputError("{} does not say which field of view it was trained for; train it with `train altitude`",
                     model->path().string());
  }
  if (chosen.law == altitude::Options::Law::kMap && !model->has_output("depth")) {
    throw InputError("{} predicts no depth; fly it with --set law=classes", model->path().string());
  }
  return std::make_unique<altitude::AltitudeSkill>(std::move(model), goal, chosen);
}

}  // namespace whimbrel
