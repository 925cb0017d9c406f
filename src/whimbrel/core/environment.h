#pragma once

#include <cstdint>
#include <span>

namespace whimbrel {

// A batch of independent copies of one reinforcement-learning task. Arrays hold one row for each copy.
class Environment {
 public:
  struct Sizes {
    int copies = 0;
    int observations = 0;  // What a policy may see.
    int hints = 0;         // Ground truth that follows in the same row. Only a critic may see it.
    int actions = 0;
    int choices = 0;  // If not zero, the one action is a whole number below this.

    int row() const { return observations + hints; }
  };

  enum class Ending : uint8_t {
    kNone,
    kFailed,     // Nothing follows.
    kTruncated,  // The task could have gone on.
  };

  Environment() = default;
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  virtual ~Environment() = default;

  virtual Sizes sizes() const = 0;

  // Starts the next episode of one copy, and writes its row. Call it before the first step, and after
  // each ending.
  virtual void restart(int copy, std::span<float> row) = 0;

  virtual void step(std::span<const float> actions, std::span<float> rows, std::span<float> rewards,
                    std::span<Ending> endings) = 0;
};

}  // namespace whimbrel
