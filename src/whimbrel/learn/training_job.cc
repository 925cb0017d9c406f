#include "whimbrel/learn/training_job.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Metrics, loss, accuracy, balanced_accuracy, depth_error,
                                                value_error, map50, map50_95)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainingRecord::Epoch, train, validation, number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingRecord, samples, validation_samples, skipped, images_per_s, epochs)

namespace {

constexpr int kRecordFormat = 1;
constexpr int kBadInput = 2;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// The trainer runs a replica on each of its own threads, so the libraries must start none. They read that
// from the environment as they load. OpenCV's IPP asks for the processor's identity in every call, which is
// slow.
std::vector<std::string> trainer_environment() {
  std::vector<std::string> variables = {"OMP_NUM_THREADS=1", "OPENCV_IPP=disabled", "OPENCV_LOG_LEVEL=ERROR"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("OMP_NUM_THREADS=")) variables.emplace_back(*variable);
  }
  return variables;
}

// The trainer gets the recipe as text, so a path in it can no longer be relative to its file.
std::string portable_text(const Config& recipe) {
  const Config weights = recipe["network"]["weights"];
  if (!weights) return recipe.dump();
  const nlohmann::json change = {{"network", {{"weights", weights.path().string()}}}};
  return recipe.changed_by(Config::parse(change.dump(), "the recipe")).dump();
}

// Returns the wait status and what the program wrote to its standard output.
std::pair<int, std::string> run_program(std::vector<std::string> arguments,
                                        std::vector<std::string> environment) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> buffer{};
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(ends[0], buffer.data(), buffer.size()))) {
    if (count < 0) break;
    output.append(buffer.data(), count);
  }
  close(ends[0]);
  if (error != 0) throw JobError("cannot run {}: {}", arguments[0], std::generic_category().message(error));
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return {status, output};
}

}  // namespace

std::string to_text(const TrainingRecord& record) {
  nlohmann::json json = record;
  json["format"] = kRecordFormat;
  return json.dump(2) + "\n";
}

TrainingRecord parse_record(const std::string& text) { return nlohmann::json::parse(text); }

void check_training_recipe(const Config& recipe, int class_count) {
  TrainSettings::parse(recipe["train"]);
  image_network_of(recipe, class_count);
  if (const Config fov = recipe["camera"]["fov_deg"]) fov.number(1, 179);
}

TrainingRecord run_trainer(const TrainingJob& job, int threads) {
  const auto [status, message] =
      run_program({program_folder() / "whimbrel-train", portable_text(job.recipe), job.skill, job.data,
                   job.out, job.init, job.epochs ? std::to_string(*job.epochs) : "", std::to_string(job.seed),
                   job.overwrite ? "overwrite" : "", std::to_string(threads), job.detects ? "detect" : ""},
                  trainer_environment());
  if (WIFSIGNALED(status)) {
    throw JobError(
        "training was stopped by signal {}; run the same command again to resume. If memory ran out, "
        "lower train.cache_mb or --threads",
        WTERMSIG(status));
  }
  if (WEXITSTATUS(status) == kBadInput) throw InputError("{}", message);
  if (WEXITSTATUS(status) != 0) throw JobError("{}", message);
  return parse_record(read_file(job.out / kRecordFile));
}

}  // namespace whimbrel
