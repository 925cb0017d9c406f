#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "whimbrel/core/fitted_vehicle.h"
#include "whimbrel/core/pose_history.h"
#include "whimbrel/link/camera/frame_source.h"
#include "whimbrel/link/camera/view_map.h"

namespace whimbrel {

// What the user knows about a real camera. It needs a field of view or a calibration.
struct CameraSetup {
  std::optional<double> horizontal_fov_rad;
  std::optional<Calibration> calibration;
  Pose X_BC;
  double view_pitch_rad = 0;
  double delay_s = 0.05;  // From the exposure until the image reaches this computer.
};

// A vehicle whose frames are mapped to a model's view. They come from `source`, paired with the pose at their
// time, or, without a source, from the vehicle itself.
class CameraVehicle : public FittedVehicle {
 public:
  CameraVehicle(Vehicle& vehicle, std::unique_ptr<FrameSource> source, CameraSetup setup,
                const Pinhole& view);

  // Before the launch, this throws InputError if the camera does not suit the view. After it, such frames are
  // dropped, so that the supervisor sees a stale camera.
  Observation observe() override;
  void launch(double height_m) override;

  // Changes to another view, or to none. Coming back to an earlier one is quick.
  void look(const std::optional<Pinhole>& view, double pitch_rad);

 private:
  void take_from_source();
  void prepare_map(cv::Size size, const std::optional<Pinhole>& lens, const Quat& q_BC);
  void show(double time_s, const cv::Mat& rgb, const cv::Mat& depth_m, const Pose& X_WC);

  std::unique_ptr<FrameSource> source_;
  CameraSetup setup_;
  Pinhole view_;

  std::mutex mutex_;
  bool launched_ = false;
  PoseHistory history_;
  std::optional<ViewMap> map_;
  std::optional<Frame> frame_;

  bool resting_ = false;
  std::map<std::array<double, 4>, std::optional<ViewMap>> earlier_maps_;
};

}  // namespace whimbrel
