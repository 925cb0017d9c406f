#include "whimbrel/lab/altitude/lab.h"

#include "whimbrel/lab/altitude/labels.h"
#include "whimbrel/lab/altitude/measures.h"
#include "whimbrel/lab/comparison.h"
#include "whimbrel/skills/altitude/options.h"

namespace whimbrel {
namespace {

class AltitudeLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return altitude::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  Summary collect(const Job& job) const override {
    check_classifier_recipe(job.recipe, altitude::kClassNames.size());
    return altitude::collect(job);
  }

  Summary train(const Job& job) const override {
    altitude::Options::read(job.recipe["fly"]);
    check_classifier_recipe(job.recipe, altitude::kClassNames.size());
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
