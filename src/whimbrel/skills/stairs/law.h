#pragma once

#include <memory>

#include "whimbrel/skills/skill.h"
#include "whimbrel/skills/stairs/options.h"

namespace whimbrel::stairs {

// What the detector made of one frame.
struct Look {
  Pose X_WC;
  Pinhole lens;
  std::vector<Detection> boxes;  // The best first.
};

class Law {
 public:
  Law() = default;
  Law(const Law&) = delete;
  Law& operator=(const Law&) = delete;
  virtual ~Law() = default;

  // The observation holds a scan. There is a look about twice a second while the law is watching.
  virtual Decision move(const Observation& observation, const std::optional<Look>& look) = 0;
  virtual bool watching() const = 0;
  virtual void seek_landing() {}
};

std::unique_ptr<Law> make_step_law(const Goal& goal, const Options& options);
std::unique_ptr<Law> make_map_law(const Goal& goal, const Options& options);

inline Decision give_up(const std::string& reason) {
  return {.state = Decision::State::kGaveUp, .status = reason};
}

}  // namespace whimbrel::stairs
