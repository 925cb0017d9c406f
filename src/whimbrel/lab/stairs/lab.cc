#include "whimbrel/lab/stairs/lab.h"

#include "whimbrel/lab/comparison.h"
#include "whimbrel/lab/stairs/seeing.h"
#include "whimbrel/learn/detection/plan.h"
#include "whimbrel/skills/stairs/options.h"

namespace whimbrel {
namespace {

// So that a slip in the last sections does not show only after the training.
void check_recipe(const Config& recipe) {
  recipe.allow_keys(
      {"name", "skill", "credits", "camera", "collect", "network", "detect", "train", "fly", "eval"});
  check_detector_recipe(recipe, 1);
  stairs::Options::read(recipe["fly"]);
}

class StairsLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return stairs::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  Summary collect(const Job& job) const override {
    check_recipe(job.recipe);
    return stairs::collect(job);
  }

  Summary train(const Job& job) const override {
    check_recipe(job.recipe);
    return stairs::train(job);
  }

  Summary evaluate(const Job& job) const override {
    const auto with = [&](const char* setting, bool blank_camera = false) {
      return [&job, setting, blank_camera](Campaign& campaign) {
        std::vector<std::string> settings = job.settings;
        settings.emplace_back(setting);
        campaign.make_skill = skill_maker("stairs", job.model, settings);
        campaign.request.blank_camera |= blank_camera;
      };
    };
    return evaluate_and_compare(*this, "stairs", job, stairs::measure_flight,
                                {{"steps", with("law=steps")},
                                 {"unmatched", with("match_scans=false")},
                                 {"lidar", with("confirm=false", true)}});
  }

  Summary reproduce(const Job& job) const override { return stairs::reproduce(job); }
};

}  // namespace

const Lab& stairs_lab() {
  static const StairsLab kLab;
  return kLab;
}

}  // namespace whimbrel
