#pragma once

// What a user's own policy sees and does in the scenarios of a skill that flies to a target. docs/python.md
// lists the numbers.

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "whimbrel/skills/skill.h"

namespace whimbrel::practice {

inline constexpr int kStateSize = 11;
inline constexpr int kScanSize = 360;
inline constexpr int kActionSize = 4;

// Only what the vehicle itself knows.
struct Senses {
  Senses(const Observation& observation, const Goal& goal);

  cv::Mat rgb;
  std::array<float, kStateSize> state{};
  std::vector<float> scan_m;  // Empty without a lidar.
};

// The needs of the skill's shipped model. A size that is not empty replaces its camera's.
Needs needs_of(const std::string& skill, cv::Size image_size);

// Throws InputError unless the action is kActionSize finite numbers.
void check_action(std::span<const float> action);

VelocityCommand command_for(std::span<const float> action, const Estimate& estimate, const Goal& goal);

// A policy's flight ends when the vehicle believes that it is at the target.
bool seems_there(const Estimate& estimate, const Goal& goal);

using Policy = std::function<std::vector<float>(const Senses&)>;

std::shared_ptr<Skill> fly_by(Policy policy, const Needs& needs, const Goal& goal);

}  // namespace whimbrel::practice
