#pragma once

#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "whimbrel/skills/skill.h"

namespace whimbrel {

struct Answer {
  Observation observation;
  Decision decision;
  std::optional<std::string> error;  // What the skill threw, instead of deciding.
};

// Runs a skill, one question at a time: on the caller's thread, or on its own so that it can hold nobody up.
class Decider {
 public:
  Decider(std::shared_ptr<Skill> skill, bool own_thread);
  Decider(const Decider&) = delete;
  Decider& operator=(const Decider&) = delete;
  ~Decider();

  // Does nothing, and returns false, until the last answer has been collected.
  bool ask(const Observation& observation, bool seek_landing = false);

  std::optional<Answer> collect();

 private:
  struct Desk;
  std::shared_ptr<Desk> desk_;
  std::thread thread_;
  bool awaiting_answer_ = false;
};

}  // namespace whimbrel
