#pragma once

#include <gz/msgs/image.pb.h>
#include <gz/msgs/scene.pb.h>

#include <chrono>
#include <condition_variable>
#include <gz/transport/Node.hh>
#include <mutex>
#include <opencv2/core/mat.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/frames.h"

namespace whimbrel {

double seconds_of(const gz::msgs::Time& time);
Vec3 vector_of(const gz::msgs::Vector3d& vector);
Pose pose_of(const gz::msgs::Pose& pose);
cv::Mat rgb_of(const gz::msgs::Image& image);  // Empty unless it is R8G8B8.

// Gazebo's world, paused and stepped by us. It is set running again afterwards, if it was running before.
// Declare it after whatever its handlers write to, so that it goes first.
class GazeboSession {
 public:
  explicit GazeboSession(const std::vector<std::string>& expected_models);
  GazeboSession(const GazeboSession&) = delete;
  GazeboSession& operator=(const GazeboSession&) = delete;
  ~GazeboSession();

  double now_s() const { return now_s_; }
  double step_s() const { return step_s_; }
  std::string topic(const std::string& name) const { return "/world/" + world_ + "/" + name; }
  gz::transport::Node& node() { return *node_; }

  void step(int count);

  // Steps now and then until `ready`. Sensors start in their own time, and only as the world moves.
  void step_until(const std::string& awaited, const std::function<bool()>& ready);

  gz::msgs::Scene scene();
  void add_model(const std::string& sdf, const Pose& X_WM);
  void remove_model(const std::string& name);
  void place(const std::string& model, const Pose& X_WM);  // From the next step on.

  // Handlers run on gz-transport's thread, and `ready` on the caller's, both under `lock`.
  std::unique_lock<std::mutex> lock() const { return std::unique_lock(mutex_); }
  void await(const std::string& awaited, const std::function<bool()>& ready);

  template <class Message>
  void subscribe(const std::string& name, std::function<void(const Message&)> handle) {
    const std::function<void(const Message&)> locked = [this,
                                                        handle = std::move(handle)](const Message& message) {
      const std::scoped_lock guard(mutex_);
      handle(message);
      changed_.notify_all();
    };
    if (!node_->Subscribe(name, locked)) throw InputError("'{}' cannot be the name of a Gazebo topic", name);
  }

 private:
  void find_world();
  bool wait(std::chrono::milliseconds patience, const std::function<bool()>& ready);
  template <class Request>
  void command(const std::string& service, const Request& request);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::string world_;
  std::optional<bool> paused_;
  bool was_running_ = false;
  double clock_s_ = 0;  // As last heard.
  double now_s_ = 0;
  double step_s_ = 0;
  std::unique_ptr<gz::transport::Node> node_;
};

}  // namespace whimbrel
