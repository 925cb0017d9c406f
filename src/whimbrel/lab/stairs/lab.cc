#include "whimbrel/lab/stairs/lab.h"

#include "whimbrel/lab/comparison.h"
#include "whimbrel/lab/stairs/seeing.h"
#include "whimbrel/skills/stairs/options.h"

namespace whimbrel {
namespace {

class StairsLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return stairs::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  // The options are read here so that a slip in them does not show only after the training.
  Summary collect(const Job& job) const override {
    stairs::Options::read(job.recipe["fly"]);
    return stairs::collect(job);
  }

  Summary train(const Job& job) const override {
    stairs::Options::read(job.recipe["fly"]);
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
