#include "whimbrel/sim/mounted_camera.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "whimbrel/sim/depth_camera.h"

namespace whimbrel {
namespace {

constexpr double kInstantS = 1e-7;

cv::Mat blank_picture(const CameraOptions& camera, Random random) {
  cv::Mat rgb(camera.lens.height, camera.lens.width, CV_8UC3);
  // Even a flawless sensor flickers, so the picture does not pass for a frozen one.
  cv::RNG(random.bits())
      .fill(rgb, cv::RNG::NORMAL, cv::Scalar::all(128), cv::Scalar::all(std::max(camera.noise, 1.0)));
  return rgb;
}

}  // namespace

void MountedCamera::expose(const Body& body, const Pose& believed_X_WB) {
  const double now_s = body.time_s() + kInstantS;
  const auto number = static_cast<uint64_t>(now_s * options_.frames_per_s);
  if (number >= next_number_) {
    const Frame frame{body.time_s(), {}, options_.camera.lens, believed_X_WB * options_.X_BC};
    exposures_.push_back({number, body.state(), frame});
    next_number_ = number + 1;
  }
  while (exposures_.size() > 1 && exposures_[1].frame.time_s + options_.delay_s <= now_s)
    exposures_.pop_front();
}

std::optional<Frame> MountedCamera::newest(const Body& body) {
  if (exposures_.empty()) return std::nullopt;
  auto& [number, truth, frame] = exposures_.front();
  if (frame.time_s + options_.delay_s > body.time_s() + kInstantS) return std::nullopt;
  if (frame.rgb.empty() && frame.time_s < first_drawn_s_)
    frame.rgb = blank_picture({.lens = {4, 4}}, random_.fork("frame", number));
  if (frame.rgb.empty()) {
    const Random noise = random_.fork("frame", number);
    const Light& light = options_.light ? *options_.light : body.scene().world().light;
    const Vec3 rate_C = options_.X_BC.rotation.conjugate() * truth.angular_velocity_B;
    const Rendering seen = options_.blanked ? Rendering{blank_picture(options_.camera, noise)}
                                            : render(body.scene(), light, truth.X_WB * options_.X_BC,
                                                     options_.camera, noise, rate_C);
    frame.rgb = seen.rgb;
    if (options_.depth && !options_.blanked) frame.depth_m = sense_depth(seen.depth_m, noise.fork("depth"));
  }
  return frame;
}

}  // namespace whimbrel
