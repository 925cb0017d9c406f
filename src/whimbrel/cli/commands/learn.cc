#include "whimbrel/cli/commands/job_command.h"
#include "whimbrel/cluster/ranks.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/lab/journal.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {
namespace {

constexpr int kModelBefore = 0;
constexpr int kTraining = 1;

std::string checksum_of(const fs::path& file) {
  return std::to_string(std::hash<std::string>()(fs::exists(file) ? read_file(file) : ""));
}

class Learn : public JobCommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    options_.declare_recipe(arguments);
    options_.declare_collection(arguments);
    options_.declare_training(arguments);
    options_.declare_worlds(arguments);
    options_.declare_flying(arguments);
    options_.declare_evaluation(arguments);
  }

 protected:
  Result work() override {
    Job& job = options_.job;
    const Lab& lab = options_.prepare();
    if (job.out.empty()) job.out = fs::path("runs") / options_.skill;
    options_.claim({"report.html"});
    options_.open_journal();
    const Summary trained = make_or_find_model();
    Summary summary = lab.evaluate(job);
    summary.json["model"] = job.model;
    summary.json["training"] = trained.json;
    summary.text += "\nwrote " + job.model;
    summary.sections.insert(summary.sections.begin() + 1, trained.sections.begin(), trained.sections.end());
    return options_.finish("Learning " + options_.skill, summary);
  }

 private:
  // A run that was stopped after its training left the model. Its journal says which model was there before,
  // if any, and perhaps how the training went.
  Summary make_or_find_model() {
    Job& job = options_.job;
    const fs::path model = job.out / kModelFile;
    std::string note;
    if (job.journal) {
      std::map<int, std::string> kept = job.journal->next_stage();
      if (kept.contains(kModelBefore) && fs::exists(model) && kept[kModelBefore] != checksum_of(model))
        note = kept.contains(kTraining) ? kept[kTraining] : "{}";
    }
    note = cluster::broadcast(note);
    if (note.empty()) {
      const std::string before = checksum_of(model);
      Summary trained = options_.make_model([&] {
        if (!job.journal) return;
        job.journal->discard();  // Any flights in it are another model's.
        if (!job.data.empty()) job.journal->keep(kModelBefore, before);  // Scoring on the data takes a while.
      });
      const std::string text = trained.json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
      if (job.journal) {
        job.journal->keep(kModelBefore, before);
        job.journal->keep(kTraining, text);
      }
      return trained;
    }
    log_info("resuming: the model is trained");
    job.model = model.string();
    Summary trained{nlohmann::ordered_json::parse(note)};
    trained.sections = {{"Training", {Paragraph{"An earlier run of this command trained the model."}}}};
    return trained;
  }
};

const bool kRegistered =
    register_command<Learn>("learn", "Collect, train and evaluate a skill; writes model.onnx and report.html",
                            "whimbrel learn altitude --out runs/altitude");

}  // namespace
}  // namespace whimbrel
