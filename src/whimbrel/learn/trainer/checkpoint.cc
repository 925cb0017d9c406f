#include "whimbrel/learn/trainer/checkpoint.h"

#include <cstring>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel {
namespace {

constexpr int kFormatVersion = 1;

std::string_view bytes_of(const Weights& weights) {
  return {reinterpret_cast<const char*>(weights.data()), weights.size() * sizeof(float)};
}

uint64_t fingerprint_of(const Task& task) {
  // The cache's size changes no result, and a run that was killed for want of memory resumes with a smaller
  // one.
  const Config any_cache = Config::parse("train: {cache_mb: 0}", "");
  const Config recipe = any_cache.changed_by(Config::parse(task.info.recipe, "")).changed_by(any_cache);
  const std::hash<std::string_view> hash;
  return hash(fmt::format("{} {} {} {}", recipe.dump(), task.seed, task.lesson->fingerprint(),
                          hash(bytes_of(task.initial_weights))));
}

// The file is a line of JSON, then the three arrays as they lie in memory.
TrainingState read_checkpoint(const fs::path& file, TrainingState state) {
  const std::string bytes = read_file(file);
  const size_t header_size = bytes.find('\n') + 1;
  const auto refusal = [&](const char* problem) {
    return InputError("{} {}; choose another --out, or pass --overwrite to start afresh", file.string(),
                      problem);
  };
  try {
    const auto header = nlohmann::json::parse(bytes.substr(0, header_size));
    if (header.at("format") != kFormatVersion) throw refusal("is from a newer Whimbrel");
    if (header.at("task") != state.task_fingerprint)
      throw refusal("is from a run with other data, settings or seed");
    state.step = header.at("step");
    state.seconds = header.at("seconds");
    state.epoch_tally = header.at("tally");
    state.record = parse_record(header.at("record"));
  } catch (const nlohmann::json::exception&) {
    throw refusal("is damaged");
  }
  const size_t array_size = bytes_of(state.weights).size();
  if (bytes.size() != header_size + 3 * array_size) throw refusal("is cut short");
  size_t offset = header_size;
  for (Weights* array : {&state.weights, &state.first_moments, &state.second_moments}) {
    std::memcpy(array->data(), &bytes[offset], array_size);
    offset += array_size;
  }
  log_info(fmt::format("resuming from step {} of {}", state.step, file.string()));
  return state;
}

}  // namespace

TrainingState TrainingState::resume(const Task& task, const fs::path& checkpoint, bool overwrite) {
  TrainingState first{.task_fingerprint = fingerprint_of(task),
                      .weights = task.initial_weights,
                      .first_moments = Weights(task.initial_weights.size()),
                      .second_moments = Weights(task.initial_weights.size())};
  if (!fs::exists(checkpoint)) return first;
  try {
    return read_checkpoint(checkpoint, first);
  } catch (const InputError&) {
    if (!overwrite) throw;
    return first;
  }
}

void TrainingState::save(const fs::path& checkpoint) const {
  const nlohmann::json header = {
      {"format", kFormatVersion}, {"task", task_fingerprint}, {"step", step},
      {"seconds", seconds},       {"tally", epoch_tally},     {"record", to_text(record)}};
  std::string bytes = header.dump() + "\n";
  bytes.reserve(bytes.size() + 3 * bytes_of(weights).size());
  for (const Weights* array : {&weights, &first_moments, &second_moments}) bytes += bytes_of(*array);
  write_file(checkpoint, bytes);
}

}  // namespace whimbrel
