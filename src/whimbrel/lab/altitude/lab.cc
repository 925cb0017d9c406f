#include "whimbrel/lab/altitude/lab.h"

#include "whimbrel/lab/altitude/labels.h"
#include "whimbrel/lab/altitude/measures.h"
#include "whimbrel/lab/comparison.h"
#include "whimbrel/lab/supervised.h"

namespace whimbrel {
namespace {

// So that a slip in the last section does not show only after the first has run for an hour.
void check_recipe(const Config& recipe) {
  recipe.allow_keys({"name", "skill", "credits", "camera", "collect", "network", "train", "fly", "eval"});
  recipe["eval"].allow_keys({"flights"});
  if (recipe["eval"]["flights"]) recipe["eval"]["flights"].integer(1, 1'000'000);
  check_training_recipe(recipe, altitude::kClassNames.size());
}

class AltitudeLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return altitude::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  Summary collect(const Job& job) const override {
    check_recipe(job.recipe);
    return altitude::collect(job);
  }

  Summary train(const Job& job) const override {
    check_recipe(job.recipe);
    return train_and_score_classifier(job, "altitude");
  }

  Summary evaluate(const Job& job) const override {
    return evaluate_and_compare(*this, "altitude", job, altitude::measure_flight);
  }
  Summary reproduce(const Job& job) const override { return altitude::reproduce(job); }
};

}  // namespace

const Lab& altitude_lab() {
  static const AltitudeLab kLab;
  return kLab;
}

}  // namespace whimbrel
