#include "whimbrel/skills/avoid/second_look.h"

namespace whimbrel::avoid {
namespace {

constexpr double kSpacing_m = 0.3;
constexpr double kBack_m = 2.5;
constexpr double kLongestWayBack_s = 12;
constexpr double kWatch_s = 7;  // To turn, and to miss an object until it is forgotten.

}  // namespace

std::optional<SecondLook::Step> SecondLook::follow(const Vec3& p_R, double now_s) {
  if (!stuck_R_ || now_s >= watch_until_s_) {
    if (path_R_.empty() || (p_R - path_R_.back()).norm() > kSpacing_m) path_R_.push_back(p_R);
    return std::nullopt;
  }
  if (now_s >= go_until_s_) return Step{};
  while (!path_R_.empty() && (p_R - path_R_.back()).norm() < kSpacing_m) path_R_.pop_back();
  if (!path_R_.empty() && (p_R - *stuck_R_).norm() < kBack_m) return Step{path_R_.back()};
  go_until_s_ = now_s;
  watch_until_s_ = now_s + kWatch_s;
  return Step{};
}

bool SecondLook::begin(const Vec3& p_R, double now_s) {
  if (path_R_.size() < 2 || (stuck_R_ && p_R.x() < stuck_R_->x() + kBack_m)) return false;
  stuck_R_ = p_R;
  go_until_s_ = now_s + kLongestWayBack_s;
  watch_until_s_ = go_until_s_ + kWatch_s;
  return true;
}

}  // namespace whimbrel::avoid
