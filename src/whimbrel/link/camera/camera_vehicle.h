#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "whimbrel/core/vehicle.h"
#include "whimbrel/link/camera/frame_source.h"
#include "whimbrel/link/camera/view_map.h"

namespace whimbrel {

// What the user knows about a real camera. It needs a field of view or a calibration.
struct CameraSetup {
  std::optional<double> horizontal_fov_rad;
  std::optional<Calibration> calibration;
  Pose X_BC;
  double delay_s = 0.05;  // From the exposure until the image reaches this computer.
};

// A vehicle whose frames are mapped to a model's view. They come from `source`, paired with the pose at their
// time, or, without a source, from the vehicle itself.
class CameraVehicle : public Vehicle {
 public:
  CameraVehicle(Vehicle& vehicle, std::unique_ptr<FrameSource> source, CameraSetup setup,
                const Pinhole& view);

  // Before the launch, this throws InputError if the camera does not suit the view. After it, such frames are
  // dropped, so that the supervisor sees a stale camera.
  Observation observe() override;
  void launch(double height_m) override;

  bool lockstep() const override { return vehicle_.lockstep(); }
  double now_s() const override { return vehicle_.now_s(); }
  void wait_until(double time_s) override { vehicle_.wait_until(time_s); }
  void send(const Command& command) override { vehicle_.send(command); }
  void land() override { vehicle_.land(); }
  void announce(const std::string& text) override { vehicle_.announce(text); }

 private:
  void remember(const Estimate& estimate);
  std::optional<Pose> pose_at(double time_s) const;
  void take_from_source();
  void prepare_map(cv::Size size, const std::optional<Pinhole>& lens, const Quat& q_BC);
  void show(double time_s, const cv::Mat& rgb, const Pose& X_WC);

  Vehicle& vehicle_;
  std::unique_ptr<FrameSource> source_;
  CameraSetup setup_;
  Pinhole view_;

  std::mutex mutex_;
  bool launched_ = false;
  std::deque<Estimate> history_;
  std::optional<ViewMap> map_;
  std::optional<Frame> frame_;
};

}  // namespace whimbrel
