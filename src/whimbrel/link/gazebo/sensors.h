#pragma once

#include <limits>

#include "whimbrel/core/pose_history.h"
#include "whimbrel/link/gazebo/session.h"

namespace whimbrel {

// What one model's odometry, camera (plain or RGB-D), downward rangefinder and contact sensors have said.
// Hold the session's lock for everything but `listen`.
class GazeboSensors {
 public:
  // Throws InputError if the model lacks a camera or a contact sensor.
  void listen(GazeboSession& session, const gz::msgs::Model& model);

  bool started() const;

  // Whether every reading that is due by now has come.
  bool caught_up(double now_s, double step_s) const;

  Observation observation(double now_s) const;

  struct Contact {
    double time_s = -1;
    std::string with;
  };
  Contact last_contact;
  std::vector<Estimate> untaken_path;

 private:
  // A sensor's period is learned from its time stamps.
  struct Cadence {
    int count = 0;
    double last_s = 0;
    double period_s = std::numeric_limits<double>::infinity();
    void note(const gz::msgs::Header& header);
  };

  void listen_to_camera(GazeboSession& session, const std::string& prefix);
  void listen_to_depth(GazeboSession& session, const std::string& prefix);
  void listen_to_rangefinder(GazeboSession& session, const std::string& prefix, const Pose& X_BR);
  Pose X_WB_at(double time_s) const { return history_.at(time_s).value_or(newest_.X_WB); }

  Cadence odometry_;
  Cadence camera_;
  std::optional<Cadence> depth_;
  std::optional<Cadence> rangefinder_;
  Estimate newest_;
  PoseHistory history_;
  std::optional<Pose> X_BC_;
  std::optional<Pinhole> lens_;
  cv::Mat rgb_;
  cv::Mat depth_m_;
  Range range_;
};

}  // namespace whimbrel
