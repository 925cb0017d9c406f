#include "whimbrel/flight/decider.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace whimbrel {
namespace {

// A quick skill's command goes out in the tick that asked for it.
constexpr std::chrono::milliseconds kBriefWait(8);

// Longer than any working skill takes over one decision.
constexpr std::chrono::seconds kHung(1);

struct Question {
  Observation observation;
  bool seek_landing = false;
};

Answer answer_of(Skill& skill, const Question& question) {
  const Observation& observation = question.observation;
  try {
    if (question.seek_landing) skill.seek_landing();
    return {observation, skill.decide(observation)};
  } catch (const std::exception& error) {
    return {observation, {}, error.what()};
  }
}

}  // namespace

struct Decider::Desk {
  void work() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return question || closed; });
      if (!question) return;
      lock.unlock();
      Answer made = answer_of(*skill, *question);
      lock.lock();
      answer = std::move(made);
      question.reset();
      changed.notify_all();
    }
  }

  std::shared_ptr<Skill> skill;
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Question> question;
  std::optional<Answer> answer;
  bool closed = false;
};

Decider::Decider(std::shared_ptr<Skill> skill, bool own_thread) : desk_(std::make_shared<Desk>()) {
  desk_->skill = std::move(skill);
  if (own_thread) thread_ = std::thread([desk = desk_] { desk->work(); });
}

Decider::~Decider() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(desk_->mutex);
  desk_->closed = true;
  desk_->changed.notify_all();
  const bool idle = desk_->changed.wait_for(lock, kHung, [&] { return !desk_->question; });
  lock.unlock();
  idle ? thread_.join() : thread_.detach();
}

bool Decider::ask(const Observation& observation, bool seek_landing) {
  if (std::exchange(awaiting_answer_, true)) return false;
  if (!thread_.joinable()) {
    desk_->answer = answer_of(*desk_->skill, {observation, seek_landing});
    return true;
  }
  std::unique_lock lock(desk_->mutex);
  desk_->question = Question{observation, seek_landing};
  desk_->changed.notify_all();
  desk_->changed.wait_for(lock, kBriefWait, [&] { return desk_->answer.has_value(); });
  return true;
}

std::optional<Answer> Decider::collect() {
  const std::scoped_lock lock(desk_->mutex);
  if (desk_->answer) awaiting_answer_ = false;
  return std::exchange(desk_->answer, std::nullopt);
}

}  // namespace whimbrel
