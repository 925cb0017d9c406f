#include "whimbrel/lab/mission/poster.h"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/image.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel::mission {
namespace {

// All is drawn at twice its final size, which smooths it.
constexpr int kWidthPx = 3200;
constexpr int kOverviewPx = 1080;
constexpr int kCaptionPx = 64;
constexpr float kShownScore = 0.4F;
constexpr int kFont = cv::FONT_HERSHEY_DUPLEX;
const cv::Scalar kInk(22, 24, 28);
const std::array<cv::Scalar, 6> kColours = {
    {{110, 215, 255}, {255, 214, 64}, {255, 128, 96}, {140, 240, 150}, {235, 235, 235}, {245, 150, 245}}};

const cv::Scalar& colour_of(int leg) { return kColours.at((leg - 1) % kColours.size()); }

struct Shot {
  cv::Point pixel_of(const Vec3& p_W) const {
    const Vec2 pixel = lens.project(X_WC.inverse() * p_W);
    return {cvRound(pixel.x()), cvRound(pixel.y())};
  }

  Pose X_WC;
  Pinhole lens;
};

// From the direction given, and just far enough to hold all of the points.
Shot frame_all(const std::vector<Vec3>& points_W, const Quat& q_WC, const Pinhole& lens,
               double filled_share) {
  Eigen::AlignedBox3d box_C;
  for (const Vec3& p_W : points_W) box_C.extend(q_WC.conjugate() * p_W);
  const Vec3 half = filled_share * lens.unproject(0, 0);
  double distance_m = 5;
  for (const Vec3& p_W : points_W) {
    const Vec3 p_C = q_WC.conjugate() * p_W - box_C.center();
    distance_m =
        std::max(distance_m, p_C.tail<2>().cwiseAbs().cwiseQuotient(half.tail<2>()).maxCoeff() - p_C.x());
  }
  return {{q_WC * (box_C.center() - distance_m * Vec3::UnitX()), q_WC}, lens};
}

// Above its foot or, if the last label is in the way, below. Returns where it is.
cv::Rect draw_label(cv::Mat& rgb, const std::string& text, const cv::Point& foot, const cv::Scalar& colour,
                    const cv::Rect& last) {
  const cv::Size size = cv::getTextSize(text, kFont, 1.4, 2, nullptr) + cv::Size(32, 32);
  const int left = std::max(8, std::min(foot.x - size.width / 2, rgb.cols - size.width - 8));
  cv::Rect label({left, std::max(foot.y - 175, 8)}, size);
  if (left < last.br().x + 16 && last.x < label.br().x + 16 && last.y < foot.y) label.y = foot.y + 110;
  cv::line(rgb, foot, {foot.x, label.y}, colour, 3, cv::LINE_AA);
  cv::rectangle(rgb, label, colour, cv::FILLED);
  cv::putText(rgb, text, {label.x + 16, label.br().y - 18}, kFont, 1.4, kInk, 2, cv::LINE_AA);
  return label;
}

class Painter {
 public:
  Painter(const Mission& mission, const Scenario& scenario, const MissionResult& result,
          const std::vector<Estimate>& path)
      : mission_(mission),
        scenario_(scenario),
        result_(result),
        path_(path),
        light_(scenario.sim.light.value_or(scenario.scene->world().light)) {}

  cv::Mat overview() const {
    const double yaw_rad = yaw_towards((path_.back().X_WB.position - path_.front().X_WB.position).head<2>());
    const Shot shot = frame_all(points_of(0), from_roll_pitch_yaw(0, radians(36), yaw_rad + radians(104)),
                                {kWidthPx, kOverviewPx, radians(46)}, 0.86);
    cv::Mat rgb = photograph_track(shot, 0);
    cv::Rect last;
    for (int leg = 1; leg <= result_.leg_at(path_.back().time_s); ++leg) {
      const std::vector<Vec3> points_W = points_of(leg);
      if (!points_W.empty())
        last = draw_label(rgb, title_of(leg), shot.pixel_of(points_W[points_W.size() / 2]), colour_of(leg),
                          last);
    }
    return rgb;
  }

  void draw_leg(int leg, const LoggedFlight& log, const cv::Mat& panel) const {
    const LoggedFlight::Choice* choice = telling_choice(leg, log);
    cv::Mat picture = panel.rowRange(0, panel.rows - kCaptionPx);
    const Needs& needs = mission_.legs[leg - 1].needs;
    if (choice != nullptr && needs.camera) {
      draw_view(needs, *choice, picture);
    } else if (const std::vector<Vec3> points_W = points_of(leg); !points_W.empty()) {
      const Quat q_WC = from_roll_pitch_yaw(0, radians(8), yaw_of(scenario_.start.rotation) + radians(25));
      photograph_track(frame_all(points_W, q_WC, {picture.cols, picture.rows, radians(70)}, 0.7), leg)
          .copyTo(picture);
    }
    cv::Mat caption = panel.rowRange(picture.rows, panel.rows);
    caption = colour_of(leg);
    const FlownLeg& flown = result_.legs[leg - 1];
    const std::string doing = flown.reached() && choice != nullptr ? choice->status : flown.outcome;
    const std::string text = fmt::format("{}: {}", mission_.legs[leg - 1].skill, doing);
    const double scale =
        std::min(1.3, (caption.cols - 36.0) / cv::getTextSize(text, kFont, 1, 2, nullptr).width);
    cv::putText(caption, text, {18, 44}, kFont, scale, kInk, 2, cv::LINE_AA);
  }

 private:
  std::string title_of(int leg) const { return fmt::format("{} {}", leg, result_.legs[leg - 1].name); }

  // Of one leg or, for zero, of all.
  std::vector<Vec3> points_of(int leg) const {
    std::vector<Vec3> points_W;
    for (const Estimate& point : path_) {
      if (leg == 0 || result_.leg_at(point.time_s) == leg) points_W.push_back(point.X_WB.position);
    }
    return points_W;
  }

  // The track is thinner where something hides it.
  cv::Mat photograph_track(const Shot& shot, int leg) const {
    Light clear = light_;
    clear.visibility_m = 1e5;
    const Rendering seen = render(*scenario_.scene, clear, shot.X_WC, {.lens = shot.lens});
    cv::Mat rgb = seen.rgb;
    for (const bool outline : {true, false}) {
      // From the end, so that a descent does not hide the take-off.
      for (auto i = std::ssize(path_) - 1; i >= 5; i -= 5) {
        const Vec3& p_W = path_[i].X_WB.position;
        const double depth_m = (shot.X_WC.inverse() * p_W).x();
        const cv::Point pixel = shot.pixel_of(p_W);
        const int own_leg = result_.leg_at(path_[i].time_s);
        if ((leg != 0 && leg != own_leg) || depth_m < 1 || !cv::Rect({}, rgb.size()).contains(pixel))
          continue;
        const int width_px = seen.depth_m.at<float>(pixel) < depth_m - 0.5 ? 4 : 8;
        cv::line(rgb, shot.pixel_of(path_[i - 5].X_WB.position), pixel, outline ? kInk : colour_of(own_leg),
                 width_px + (outline ? 4 : 0), cv::LINE_AA);
      }
    }
    return rgb;
  }

  // The decision with the surest boxes of a fair size or, failing those, one early in the leg.
  const LoggedFlight::Choice* telling_choice(int leg, const LoggedFlight& log) const {
    const FlownLeg& flown = result_.legs[leg - 1];
    const LoggedFlight::Choice* best = nullptr;
    double best_merit = -1;
    for (const LoggedFlight::Choice& choice : log.choices) {
      if (!flown.begin_s || choice.time_s < flown.start_s() - 1e-3 || choice.time_s > flown.end_s()) continue;
      double merit = -std::abs((choice.time_s - flown.start_s()) / (flown.duration_s + 1) - 0.17);
      for (const Decision::Sighting& seen : choice.boxes)
        merit += std::max(seen.score - kShownScore, 0.F) * std::min(seen.box.area(), 0.02F) * 200;
      if (merit > best_merit) std::tie(best, best_merit) = std::pair(&choice, merit);
    }
    return best;
  }

  void draw_view(const Needs& needs, const LoggedFlight::Choice& choice, cv::Mat& picture) const {
    const Pinhole lens{picture.cols, picture.rows, needs.camera->horizontal_fov_rad};
    const auto taken = std::ranges::lower_bound(path_, choice.frame_s, {}, &Estimate::time_s);
    const Pose X_WC =
        (taken == path_.end() ? path_.back() : *taken).X_WB * vehicle_for(scenario_, needs).X_BC;
    render(*scenario_.scene, light_, X_WC, {.lens = lens}).rgb.copyTo(picture);
    const auto pixel = [&](float across, float down) {
      const Vec2 point =
          lens.project(needs.camera->unproject(across * needs.camera->width, down * needs.camera->height));
      return cv::Point(cvRound(point.x()), cvRound(point.y()));
    };
    for (const auto& [name, score, box] : choice.boxes) {
      if (score >= kShownScore)
        cv::rectangle(picture, pixel(box.left, box.top), pixel(box.right, box.bottom), colour_of(choice.leg),
                      4);
    }
  }

  const Mission& mission_;
  const Scenario& scenario_;
  const MissionResult& result_;
  const std::vector<Estimate>& path_;
  Light light_;
};

}  // namespace

cv::Mat draw_poster(const Mission& mission, const Scenario& scenario, const MissionResult& result,
                    const std::vector<Estimate>& true_path, const LoggedFlight& log) {
  const Painter painter(mission, scenario, result, true_path);
  const int legs = static_cast<int>(result.legs.size());
  const int columns = std::clamp(legs, 4, 6);
  const cv::Size panel(kWidthPx / columns, kWidthPx / columns * 3 / 4 + kCaptionPx);
  cv::Mat poster(kOverviewPx + (legs + columns - 1) / columns * panel.height, kWidthPx, CV_8UC3, kInk);
  painter.overview().copyTo(poster.rowRange(0, kOverviewPx));
  for (int i = 0; i < legs; ++i) {
    const cv::Rect place({i % columns * panel.width, kOverviewPx + i / columns * panel.height}, panel);
    painter.draw_leg(i + 1, log, poster(place));
    cv::rectangle(poster, place, kInk, 4);
  }
  cv::cvtColor(resize_area(poster, poster.size() / 2), poster, cv::COLOR_RGB2BGR);
  return poster;
}

}  // namespace whimbrel::mission
