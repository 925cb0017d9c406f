#include "whimbrel/learn/trainer_link.h"

#include <sys/socket.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

namespace whimbrel {
namespace {

// The trainer gets the recipe as text, so a path in it can no longer be relative to its file.
std::string portable_text(const Config& recipe) {
  if (!recipe) return "";
  const Config weights = recipe["network"]["weights"];
  if (!weights) return recipe.dump();
  const nlohmann::json change = {{"network", {{"weights", weights.path().string()}}}};
  return recipe.changed_by(Config::parse(change.dump(), "the recipe")).dump();
}

}  // namespace

// CBOR, unlike JSON, takes file names that are not UTF-8.
std::string to_bytes(const TrainingJob& job) {
  std::string bytes;
  nlohmann::json::to_cbor({{"recipe", portable_text(job.recipe)},
                           {"skill", job.skill},
                           {"data", job.data.string()},
                           {"out", job.out.string()},
                           {"init", job.init},
                           {"epochs", job.epochs},
                           {"seed", job.seed},
                           {"overwrite", job.overwrite},
                           {"device", job.device},
                           {"detects", job.detects}},
                          bytes);
  return bytes;
}

TrainingJob job_from(const std::string& bytes) {
  const nlohmann::json job = nlohmann::json::from_cbor(bytes);
  const std::string recipe = job["recipe"];
  return {.recipe = recipe.empty() ? Config() : Config::parse(recipe, "the recipe"),
          .skill = job["skill"],
          .data = job["data"].get<std::string>(),
          .out = job["out"].get<std::string>(),
          .init = job["init"],
          .epochs = job["epochs"].is_null() ? std::nullopt : std::optional(job["epochs"].get<int>()),
          .seed = job["seed"],
          .overwrite = job["overwrite"],
          .device = job["device"],
          .detects = job["detects"]};
}

std::string Channel::receive_text() const {
  std::string text;
  receive_array(text);
  return text;
}

void Channel::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count <= 0) throw Closed();
    bytes = bytes.subspan(count);
  }
}

void Channel::read(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_, bytes.data(), bytes.size(), MSG_WAITALL));
    if (count <= 0) throw Closed();
    bytes = bytes.subspan(count);
  }
}

}  // namespace whimbrel
