#include "whimbrel/link/gazebo/sensors.h"

#include <gz/msgs/camera_info.pb.h>
#include <gz/msgs/contacts.pb.h>
#include <gz/msgs/laserscan.pb.h>
#include <gz/msgs/odometry.pb.h>

#include <algorithm>
#include <opencv2/core.hpp>

namespace whimbrel {
namespace {

constexpr int kReadingsToStart = 4;

}  // namespace

void GazeboSensors::Cadence::note(const gz::msgs::Header& header) {
  const double time_s = seconds_of(header.stamp());
  // The first reading comes when the sensor starts, off its beat.
  if (++count > 2) period_s = time_s - last_s;
  last_s = time_s;
}

void GazeboSensors::listen(GazeboSession& session, const gz::msgs::Model& model) {
  const std::string& name = model.name();
  session.subscribe<gz::msgs::Odometry>("/model/" + name + "/odometry", [this](const auto& odometry) {
    odometry_.note(odometry.header());
    const Pose X_WB = pose_of(odometry.pose());
    newest_ = {odometry_.last_s, X_WB, X_WB.rotation * vector_of(odometry.twist().linear()),
               vector_of(odometry.twist().angular())};
    history_.remember(newest_);
    untaken_path.push_back(newest_);
  });
  bool feels_contact = false;
  for (const gz::msgs::Link& link : model.link()) {
    for (const gz::msgs::Sensor& sensor : link.sensor()) {
      const std::string prefix =
          session.topic(fmt::format("model/{}/link/{}/sensor/{}/", name, link.name(), sensor.name()));
      const Pose X_BS = pose_of(link.pose()) * pose_of(sensor.pose());
      const bool looks_down = (X_BS.rotation * Vec3::UnitX()).z() < -0.999;
      const bool has_depth = sensor.type() == "rgbd_camera";
      if ((sensor.type() == "camera" || has_depth) && !X_BC_ && !looks_down) {
        X_BC_ = X_BS;
        listen_to_camera(session, prefix);
        if (has_depth) listen_to_depth(session, prefix);
      } else if (sensor.type() == "gpu_lidar" && !rangefinder_ && looks_down) {
        listen_to_rangefinder(session, prefix, X_BS);
      } else if (sensor.type() == "contact_sensor") {
        feels_contact = true;
        session.subscribe<gz::msgs::Contacts>(prefix + "contact", [this, name](const auto& contacts) {
          for (const gz::msgs::Contact& contact : contacts.contact()) {
            const bool first_is_ours = contact.collision1().name().starts_with(name + "::");
            last_contact = {seconds_of(contacts.header().stamp()),
                            (first_is_ours ? contact.collision2() : contact.collision1()).name()};
          }
        });
      }
    }
  }
  if (!X_BC_ || !feels_contact) {
    throw InputError(
        "Gazebo's model '{}' needs a camera and a contact sensor, as gazebo/models/quadcopter has", name);
  }
}

void GazeboSensors::listen_to_camera(GazeboSession& session, const std::string& prefix) {
  session.subscribe<gz::msgs::CameraInfo>(prefix + "camera_info", [this](const auto& info) {
    if (info.intrinsics().k_size() == 0) return;
    lens_ = {static_cast<int>(info.width()), static_cast<int>(info.height()),
             2 * std::atan(0.5 * info.width() / info.intrinsics().k(0))};
  });
  session.subscribe<gz::msgs::Image>(prefix + "image", [this](const auto& image) {
    rgb_ = rgb_of(image);
    if (!rgb_.empty()) camera_.note(image.header());
  });
}

void GazeboSensors::listen_to_depth(GazeboSession& session, const std::string& prefix) {
  depth_ = Cadence();
  session.subscribe<gz::msgs::Image>(prefix + "depth_image", [this](const auto& image) {
    const bool whole = image.data().size() == sizeof(float) * image.width() * image.height();
    if (image.pixel_format_type() != gz::msgs::R_FLOAT32 || !whole) return;
    depth_m_ = cv::Mat(image.height(), image.width(), CV_32F, const_cast<char*>(image.data().data())).clone();
    // Gazebo gives minus infinity for what is too near.
    depth_m_.setTo(std::numeric_limits<float>::quiet_NaN(), depth_m_ <= 0);
    depth_->note(image.header());
  });
}

void GazeboSensors::listen_to_rangefinder(GazeboSession& session, const std::string& prefix,
                                          const Pose& X_BR) {
  rangefinder_ = Cadence();
  session.subscribe<gz::msgs::LaserScan>(
      prefix + "scan", [this, above_m = X_BR.position.z()](const auto& scan) {
        if (scan.ranges().empty()) return;
        rangefinder_->note(scan.header());
        range_ = {.time_s = rangefinder_->last_s,
                  .distance_m = std::max(0.0, scan.ranges(scan.ranges_size() / 2) - above_m),
                  .max_distance_m = scan.range_max() - above_m};
      });
}

bool GazeboSensors::started() const {
  return lens_ && std::min({odometry_.count, camera_.count, depth_.value_or(camera_).count,
                            rangefinder_.value_or(camera_).count}) >= kReadingsToStart;
}

bool GazeboSensors::caught_up(double now_s, double step_s) const {
  // A period that is no multiple of the step comes out a step longer at times.
  const auto on_time = [&](const Cadence& sensor) {
    return now_s < sensor.last_s + sensor.period_s + step_s / 2;
  };
  return on_time(odometry_) && on_time(camera_) && on_time(depth_.value_or(camera_)) &&
         on_time(rangefinder_.value_or(camera_));
}

Observation GazeboSensors::observation(double now_s) const {
  Observation observation{.time_s = now_s,
                          .estimate = newest_,
                          .frame = Frame{camera_.last_s, rgb_, *lens_, X_WB_at(camera_.last_s) * *X_BC_}};
  if (depth_ && depth_->last_s == camera_.last_s) observation.frame->depth_m = depth_m_;
  if (rangefinder_) {
    observation.range_down = range_;
    observation.range_down->X_WB = X_WB_at(range_.time_s);
  }
  return observation;
}

}  // namespace whimbrel
