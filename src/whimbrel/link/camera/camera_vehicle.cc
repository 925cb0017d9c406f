#include "whimbrel/link/camera/camera_vehicle.h"

#include "whimbrel/core/error.h"

namespace whimbrel {

CameraVehicle::CameraVehicle(Vehicle& vehicle, std::unique_ptr<FrameSource> source, CameraSetup setup,
                             const Pinhole& view)
    : FittedVehicle(vehicle), source_(std::move(source)), setup_(std::move(setup)), view_(view) {}

void CameraVehicle::launch(double height_m) {
  {
    const std::scoped_lock lock(mutex_);
    launched_ = true;
  }
  vehicle_.launch(height_m);
}

void CameraVehicle::look(const std::optional<Pinhole>& view, double pitch_rad) {
  const std::scoped_lock lock(mutex_);
  frame_.reset();
  resting_ = !view;
  if (resting_) return;
  const auto map_of_view = [&]() -> auto& {
    return earlier_maps_[{1.0 * view_.width, 1.0 * view_.height, view_.horizontal_fov_rad,
                          setup_.view_pitch_rad}];
  };
  map_of_view() = map_;
  view_ = *view;
  setup_.view_pitch_rad = pitch_rad;
  map_ = map_of_view();
}

Observation CameraVehicle::observe() {
  const std::scoped_lock lock(mutex_);
  Observation observation = vehicle_.observe();
  if (source_ && observation.estimate) history_.remember(*observation.estimate);
  if (resting_) {
    observation.frame.reset();
    return observation;
  }
  try {
    if (source_) {
      take_from_source();
    } else if (const auto& own = observation.frame; own && (!frame_ || own->time_s != frame_->time_s)) {
      prepare_map(own->rgb.size(), own->lens, Quat::Identity());
      show(own->time_s, own->rgb, own->depth_m, own->X_WC);
    }
  } catch (const InputError&) {
    if (!launched_) throw;
  }
  observation.frame = frame_;
  return observation;
}

void CameraVehicle::take_from_source() {
  const std::optional<Picture> picture = source_->take();
  if (!picture) return;
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - picture->received;
  const double time_s = picture->time_s.value_or(vehicle_.now_s() - waited.count() - setup_.delay_s);
  const Pose X_BC = picture->X_BC.value_or(setup_.X_BC);
  const std::optional<Pose> X_WB = history_.at(time_s);
  // A camera that does not suit is refused at once, not after the wait for a position fix.
  prepare_map(picture->rgb.size(), picture->lens, X_BC.rotation);
  if (X_WB) show(time_s, picture->rgb, picture->depth_m, *X_WB * X_BC);
}

void CameraVehicle::prepare_map(cv::Size size, const std::optional<Pinhole>& lens, const Quat& q_BC) {
  if (map_ && map_->source_size() == size) return;
  if (lens) {
    map_ = ViewMap(Calibration::ideal(*lens), q_BC, view_, setup_.view_pitch_rad);
  } else if (setup_.calibration) {
    map_ = ViewMap(setup_.calibration->scaled_to(size), q_BC, view_, setup_.view_pitch_rad);
  } else {
    map_ = ViewMap(Calibration::ideal({size.width, size.height, setup_.horizontal_fov_rad.value()}), q_BC,
                   view_, setup_.view_pitch_rad);
  }
}

void CameraVehicle::show(double time_s, const cv::Mat& rgb, const cv::Mat& depth_m, const Pose& X_WC) {
  frame_ = {time_s, map_->apply(rgb), view_, X_WC * Pose{.rotation = map_->q_CV()}};
  if (!depth_m.empty()) frame_->depth_m = map_->apply_to_depth(depth_m);
}

}  // namespace whimbrel
