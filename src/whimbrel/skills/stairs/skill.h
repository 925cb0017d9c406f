#pragma once

#include <functional>
#include <memory>

#include "whimbrel/skills/skill.h"
#include "whimbrel/skills/stairs/options.h"

namespace whimbrel {

class Model;

std::unique_ptr<Skill> make_stairs_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                         const Config& options);

namespace stairs {

// Boxes around stairs, in the pixels of the frame's lens.
using Detector = std::function<std::vector<Detection>(const Frame&)>;

std::unique_ptr<Skill> make_skill(Detector detector, const Pinhole& view, const Goal& goal,
                                  const Options& options);

}  // namespace stairs
}  // namespace whimbrel
