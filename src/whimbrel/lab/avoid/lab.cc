#include "whimbrel/lab/avoid/lab.h"

#include "whimbrel/lab/avoid/seeing.h"
#include "whimbrel/lab/comparison.h"
#include "whimbrel/skills/avoid/options.h"

namespace whimbrel {
namespace {

class AvoidLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return avoid::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  // The options are read here so that a slip in them does not show only after the training.
  Summary collect(const Job& job) const override {
    avoid::Options::read(job.recipe["fly"]);
    return avoid::collect(job);
  }

  Summary train(const Job& job) const override {
    avoid::Options::read(job.recipe["fly"]);
    return avoid::train(job);
  }

  Summary evaluate(const Job& job) const override {
    const avoid::Options usual;
    const SkillMaker high = fly_straight(usual.launch_height_m, usual.highest_m - usual.launch_height_m);
    return evaluate_and_compare(*this, "avoid", job, avoid::measure_flight,
                                {{"depth", [](Campaign& other) { other.request.depth_camera = true; }},
                                 {"high", [&](Campaign& other) { other.make_skill = high; }}});
  }

  Summary reproduce(const Job& job) const override { return avoid::reproduce(job); }
};

}  // namespace

const Lab& avoid_lab() {
  static const AvoidLab kLab;
  return kLab;
}

}  // namespace whimbrel
