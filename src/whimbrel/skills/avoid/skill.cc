#include "whimbrel/skills/avoid/skill.h"

#include <fmt/format.h>

#include <utility>

#include "whimbrel/skills/avoid/eyes.h"
#include "whimbrel/skills/avoid/pilot.h"

namespace whimbrel {
namespace avoid {
namespace {

// Such as "box 3.2 m, 0.5x0.4": its range, and its width and height.
std::string caption(const std::string& name, const Placement& placement) {
  if (!placement.sure()) return name;
  const Solid& solid = placement.likeliest;
  return fmt::format("{} {:.1f} m, {:.1f}x{:.1f}", name, placement.range_m, 2 * solid.radius_m,
                     solid.top_m - solid.bottom_m);
}

class AvoidSkill : public Skill {
 public:
  AvoidSkill(const Model& model, Goal goal, const Options& options)
      : goal_(std::move(goal)), options_(options), eyes_(model, options) {
    options_.radius_m = std::max(options_.radius_m, goal_.vehicle_radius_m.value_or(0));
  }

  Needs needs() const override {
    return {.camera = eyes_.lens(),
            .decisions_per_s = options_.frames_per_s / options_.one_frame_in,
            .launch_height_m = options_.launch_height_m,
            .usual_speed_m_s = options_.speed_m_s,
            .indoors = true,
            .largest_radius_m = 1.5};
  }

  Decision decide(const Observation& observation) override {
    if (!pilot_) pilot_.emplace(observation, goal_, options_);
    const double frame_s = observation.frame->time_s;
    if (std::exchange(frame_s_, frame_s) != frame_s) look(observation);
    Decision decision = pilot_->steer(observation);
    decision.classes = eyes_.environments();
    decision.boxes = sightings_;
    return decision;
  }

 private:
  void look(const Observation& observation) {
    sightings_.clear();
    const cv::Mat& rgb = observation.frame->rgb;
    const std::optional<std::vector<Detection>> found = eyes_.look(rgb);
    if (!found) return;
    const std::vector<Placement> placements = pilot_->see(observation, *found);
    for (size_t i = 0; i < found->size(); ++i) {
      const Detection& detection = (*found)[i];
      sightings_.push_back(
          {caption(eyes_.name_of(detection), placements[i]), detection.score,
           detection.box.scaled(1 / static_cast<float>(rgb.cols), 1 / static_cast<float>(rgb.rows))});
    }
  }

  Goal goal_;
  Options options_;
  Eyes eyes_;
  std::optional<Pilot> pilot_;
  std::optional<double> frame_s_;
  std::vector<Decision::Sighting> sightings_;
};

}  // namespace
}  // namespace avoid

// NOLINTNEXTLINE(performance-unnecessary-value-param): every SkillFactory takes it so.
std::unique_ptr<Skill> make_avoid_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                        const Config& options) {
  return std::make_unique<avoid::AvoidSkill>(*model, goal, avoid::Options::read(options));
}

}  // namespace whimbrel
