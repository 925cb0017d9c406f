#include "whimbrel/report/overlay.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/draw_boxes.h"

namespace whimbrel {
namespace {

constexpr int kMarginPx = 10;
constexpr int kLinePx = 20;
constexpr size_t kMostBars = 6;
const cv::Scalar kWhite(255, 255, 255);
const cv::Scalar kGrey(150, 150, 150);
const cv::Scalar kAmber(60, 190, 255);

void darken(cv::Mat& bgr, const cv::Rect& area) {
  cv::Mat part = bgr(area & cv::Rect({}, bgr.size()));
  if (!part.empty()) part *= 0.35;
}

void print(cv::Mat& bgr, const std::string& text, const cv::Point& at, const cv::Scalar& colour = kWhite) {
  cv::putText(bgr, text, at, cv::FONT_HERSHEY_SIMPLEX, 0.48, colour, 1, cv::LINE_AA);
}

// Forward, left and up, as the vehicle faces.
Vec3 along_heading(const Vec3& v_W, const Estimate& estimate) {
  return Eigen::AngleAxisd(-yaw_of(estimate.X_WB.rotation), Vec3::UnitZ()) * v_W;
}

std::string describe(const Command& command, const Estimate& estimate) {
  if (const auto* velocity = std::get_if<VelocityCommand>(&command)) {
    const Vec3 v = along_heading(velocity->velocity_W, estimate);
    return fmt::format("forward {:+.1f}  left {:+.1f}  up {:+.1f} m/s", v.x(), v.y(), v.z());
  }
  if (const auto* attitude = std::get_if<AttitudeCommand>(&command)) {
    const Vec3 angles = roll_pitch_yaw(attitude->q_WB);
    return fmt::format("roll {:+.0f}  pitch {:+.0f} deg  thrust {:.2f} g", degrees(angles.x()),
                       degrees(angles.y()), attitude->thrust_over_weight);
  }
  return fmt::format("rotors {:.2f}", fmt::join(std::get<MotorCommand>(command).speeds, " "));
}

// An arrow for the sideways and upward speed, and a ring that grows with the forward speed.
void draw_velocity(cv::Mat& bgr, const Vec3& forward_left_up) {
  if (!forward_left_up.allFinite()) return;
  const Vec3 px = (25 * forward_left_up).cwiseMax(-120).cwiseMin(120);
  const cv::Point centre(bgr.cols / 2, bgr.rows / 2);
  const cv::Point tip = centre - cv::Point(cvRound(px.y()), cvRound(px.z()));
  for (const auto& [colour, thickness] : {std::pair(cv::Scalar(), 4), std::pair(kAmber, 2)}) {
    cv::circle(bgr, centre, 3 + cvRound(std::max(0.0, px.x()) / 4), colour, thickness, cv::LINE_AA);
    cv::arrowedLine(bgr, centre, tip, colour, thickness, cv::LINE_AA, 0, 0.25);
  }
}

void draw_classes(cv::Mat& bgr, std::vector<std::pair<std::string, float>> classes, int bottom_px) {
  constexpr int kNamePx = 110;
  constexpr int kBarPx = 90;
  if (classes.empty()) return;
  for (auto& [name, share] : classes) share = share > 0 ? std::min(share, 1.0F) : 0;
  const auto share_of = [](const auto& one) { return one.second; };
  while (classes.size() > kMostBars) classes.erase(std::ranges::min_element(classes, {}, share_of));
  const float best = std::ranges::max(classes, {}, share_of).second;
  int y = bottom_px - kLinePx * static_cast<int>(classes.size());
  darken(bgr, {cv::Point(0, y - 6), cv::Point(2 * kMarginPx + kNamePx + kBarPx, bottom_px)});
  for (const auto& [name, share] : classes) {
    print(bgr, name.substr(0, 12), {kMarginPx, y + 13});
    const cv::Rect bar(kMarginPx + kNamePx, y + 3, kBarPx, 11);
    cv::rectangle(bgr, bar, kGrey);
    cv::rectangle(bgr, {bar.x, bar.y, cvRound(kBarPx * share), bar.height}, share == best ? kAmber : kGrey,
                  cv::FILLED);
    y += kLinePx;
  }
}

}  // namespace

void draw_decision(cv::Mat& bgr, const Observation& observation, const Decision& decision, double elapsed_s) {
  const Estimate estimate = observation.estimate.value_or(Estimate());
  for (const auto& [name, score, box] : decision.boxes)
    draw_box(bgr, box.scaled(static_cast<float>(bgr.cols), static_cast<float>(bgr.rows)), name, score);
  darken(bgr, {0, 0, bgr.cols, kLinePx + 8});
  print(bgr, fmt::format("{:.1f} s", elapsed_s), {kMarginPx, kLinePx - 1});
  print(bgr, decision.status, {85, kLinePx - 1}, kAmber);

  const int foot = bgr.rows - 2 * kLinePx - 8;
  darken(bgr, {0, foot, bgr.cols, bgr.rows});
  print(bgr, "command: " + describe(decision.command, estimate), {kMarginPx, foot + kLinePx - 2});
  if (observation.estimate) {
    print(bgr,
          fmt::format("estimate: z {:.1f} m  ground speed {:.1f} m/s", estimate.X_WB.position.z(),
                      estimate.velocity_W.head<2>().norm()),
          {kMarginPx, foot + 2 * kLinePx - 2});
  }
  draw_classes(bgr, decision.classes, foot);
  if (const auto* velocity = std::get_if<VelocityCommand>(&decision.command)) {
    draw_velocity(bgr, along_heading(velocity->velocity_W, estimate));
  }
}

}  // namespace whimbrel
