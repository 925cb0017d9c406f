#include "whimbrel/cli/fly/options.h"

#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/link/camera/video_source.h"
#include "whimbrel/link/lidar/lidar_vehicle.h"

namespace whimbrel {
namespace {

std::optional<cv::Size> parse_size(const std::string& typed) {
  if (typed.empty()) return std::nullopt;
  cv::Size size;
  char by = 0;
  std::istringstream text(typed);
  if (!(text >> size.width >> by >> size.height) || !text.eof() || (by != 'x' && by != 'X') || size.empty()) {
    throw InputError("--camera-size {}: write it as WIDTHxHEIGHT, such as 640x480", typed);
  }
  return size;
}

}  // namespace

void refuse_with_mission(const std::vector<LegOption>& options) {
  for (const auto& [name, given, key] : options) {
    if (given) throw InputError("{} is for one skill; in a mission, give each leg its own `{}`", name, key);
  }
}

void LimitArguments::declare(Arguments& arguments) {
  for (const LimitKind& kind : kLimitKinds)
    arguments.number(kind.option, typed_.*kind.member, kind.low, kind.high, kind.help);
  arguments.number(
      "--min-battery", battery_percent_, 0, kMostBatteryPercent,
      fmt::format("Land below this charge, per cent; by default {:.0f}", 100 * Limits().battery_fraction));
}

Limits LimitArguments::limits(Limits base) const {
  for (const LimitKind& kind : kLimitKinds) {
    if (const std::optional<double>& typed = typed_.*kind.member) base.*kind.member = kind.unit * *typed;
  }
  if (battery_percent_) base.battery_fraction = *battery_percent_ / 100;
  return base;
}

void CameraArguments::declare(Arguments& arguments) {
  arguments.text("--camera", name_, "A device (/dev/video0), an rtsp:// address or a video file");
  arguments.number("--camera-fov", fov_deg_, 10, 170, "The camera's horizontal field of view, degrees");
  arguments.path("--camera-calibration", calibration_, "A ROS or OpenCV YAML file, instead of --camera-fov");
  arguments.numbers("--camera-mount", mount_deg_, 3, 3,
                    "ROLL,PITCH,YAW in degrees; positive pitch looks down");
  arguments.numbers("--camera-position", position_m_, 3, 3, "FORWARD,LEFT,UP of the vehicle's centre, m");
  arguments.text("--camera-size", size_, "The WIDTHxHEIGHT to ask of a device");
  arguments.number("--camera-delay", delay_s_, 0, 0.4, "From exposure until the image arrives, s");
}

std::unique_ptr<CameraVehicle> CameraArguments::attach(Connection& connection, const Needs& needs) const {
  const Quat q_BC =
      from_roll_pitch_yaw(radians(mount_deg_[0]), radians(mount_deg_[1]), radians(mount_deg_[2]));
  CameraSetup setup{.X_BC = {Vec3(position_m_.data()), q_BC},
                    .view_pitch_rad = needs.camera_pitch_rad,
                    .delay_s = delay_s_};
  std::unique_ptr<FrameSource> source = std::move(connection.camera);
  if (!source && !name_.empty()) {
    if (fov_deg_.has_value() != calibration_.empty()) {
      throw InputError("--camera needs either --camera-fov DEGREES or --camera-calibration FILE");
    }
    if (fov_deg_) setup.horizontal_fov_rad = radians(*fov_deg_);
    if (!fov_deg_) setup.calibration = Calibration::load(calibration_);
    source = open_video(name_, parse_size(size_));
    if (is_recording(name_))
      log_warning("the camera is a recording, so the skill cannot see what is really ahead");
  }
  if (!source && !connection.simulated) {
    throw InputError(
        "this skill flies by sight; name its camera, such as --camera /dev/video0 --camera-fov 120");
  }
  return std::make_unique<CameraVehicle>(*connection.vehicle, std::move(source), std::move(setup),
                                         *needs.camera);
}

void LidarArguments::declare(Arguments& arguments) {
  arguments.text("--lidar", device_, "An RPLiDAR's serial port: DEVICE, or DEVICE:BAUD to skip the search");
  arguments.text("--lidar-top", top_, "The side of the vehicle that the lidar's top faces: left or right");
  arguments.number("--lidar-zero", zero_deg_, -360, 360,
                   "Where the lidar's zero points, degrees: 0 down, 90 ahead, 180 up");
  arguments.numbers("--lidar-position", position_m_, 3, 3, "FORWARD,LEFT,UP of the vehicle's centre, m");
}

// The mounting has no default, because a wrong guess would swap ahead and behind.
void LidarArguments::check(const Needs& needs) const {
  if (!needs.lidar) {
    if (given()) throw InputError("this skill uses no lidar; leave out --lidar");
    return;
  }
  if (!given() || top_.empty() || !zero_deg_) {
    throw InputError(
        "this skill flies by lidar, which only --vehicle sim simulates; name the real one and its mounting, "
        "such as "
        "--lidar /dev/ttyUSB0 --lidar-top left --lidar-zero 180");
  }
  if (lower_case(top_) != "left" && lower_case(top_) != "right")
    throw InputError("--lidar-top {}: it is left or right", top_);
}

std::unique_ptr<Vehicle> LidarArguments::attach(Vehicle& vehicle) const {
  const LidarMount mount{lower_case(top_) == "left", radians(*zero_deg_), Vec3(position_m_.data())};
  return std::make_unique<LidarVehicle>(vehicle, std::make_unique<rplidar::Device>(device_), mount);
}

}  // namespace whimbrel
