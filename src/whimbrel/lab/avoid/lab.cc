#include "whimbrel/lab/avoid/lab.h"

#include "whimbrel/lab/avoid/seeing.h"
#include "whimbrel/lab/comparison.h"
#include "whimbrel/skills/avoid/options.h"

namespace whimbrel {
namespace {

// So that a slip in the last section does not show only after the first has run.
void check_flying_keys(const Config& recipe) {
  avoid::Options::read(recipe["fly"]);
  recipe["eval"].allow_keys({"flights"});
  if (recipe["eval"]["flights"]) recipe["eval"]["flights"].integer(1, 1'000'000);
}

class AvoidLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return avoid::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  Summary collect(const Job& job) const override {
    check_flying_keys(job.recipe);
    return avoid::collect(job);
  }

  Summary train(const Job& job) const override {
    check_flying_keys(job.recipe);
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
