#include "whimbrel/link/gazebo/session.h"

#include <fmt/ranges.h>
#include <gz/msgs/boolean.pb.h>
#include <gz/msgs/clock.pb.h>
#include <gz/msgs/entity.pb.h>
#include <gz/msgs/entity_factory.pb.h>
#include <gz/msgs/world_control.pb.h>
#include <gz/msgs/world_stats.pb.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace whimbrel {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kDiscoveryPatience = 12s;
constexpr auto kPatience = 60s;  // Compiling shaders on a busy CPU takes much of this.
constexpr unsigned kServicePatienceMs = 15'000;

gz::msgs::Pose message_of(const Pose& pose) {
  gz::msgs::Pose message;
  message.mutable_position()->set_x(pose.position.x());
  message.mutable_position()->set_y(pose.position.y());
  message.mutable_position()->set_z(pose.position.z());
  message.mutable_orientation()->set_w(pose.rotation.w());
  message.mutable_orientation()->set_x(pose.rotation.x());
  message.mutable_orientation()->set_y(pose.rotation.y());
  message.mutable_orientation()->set_z(pose.rotation.z());
  return message;
}

gz::msgs::WorldControl paused_after(int steps) {
  gz::msgs::WorldControl control;
  control.set_pause(true);
  control.set_multi_step(steps);
  return control;
}

JobError silence(const std::string& awaited) {
  return JobError(
      "Gazebo gave no {} in {} s. See its own messages, and docs/gazebo.md for the systems that its world "
      "needs",
      awaited, kPatience.count());
}

}  // namespace

double seconds_of(const gz::msgs::Time& time) { return static_cast<double>(time.sec()) + 1e-9 * time.nsec(); }

Vec3 vector_of(const gz::msgs::Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

Pose pose_of(const gz::msgs::Pose& pose) {
  const gz::msgs::Quaternion& q = pose.orientation();
  return {vector_of(pose.position()), Quat(q.w(), q.x(), q.y(), q.z())};
}

cv::Mat rgb_of(const gz::msgs::Image& image) {
  const bool whole = image.data().size() == size_t{3} * image.width() * image.height();
  if (image.pixel_format_type() != gz::msgs::RGB_INT8 || !whole) return {};
  return cv::Mat(image.height(), image.width(), CV_8UC3, const_cast<char*>(image.data().data())).clone();
}

GazeboSession::GazeboSession(const std::vector<std::string>& expected_models) {
  setenv("GZ_IP", "127.0.0.1", 0);
  node_ = std::make_unique<gz::transport::Node>();
  find_world();
  subscribe<gz::msgs::WorldStatistics>(topic("stats"), [this](const auto& stats) {
    paused_ = stats.paused();
    clock_s_ = std::max(clock_s_, seconds_of(stats.sim_time()));
  });
  subscribe<gz::msgs::Clock>(
      topic("clock"), [this](const auto& clock) { clock_s_ = std::max(clock_s_, seconds_of(clock.sim())); });
  await("statistics", [this] {
    was_running_ = !paused_.value_or(true);
    return paused_.has_value();
  });
  const gz::msgs::Scene present = scene();
  for (const std::string& name : expected_models) {
    if (std::ranges::count(present.model(), name, &gz::msgs::Model::name) > 0) continue;
    throw InputError(
        "--world has the model '{}', but Gazebo's world '{}' does not; name the file that Gazebo runs", name,
        world_);
  }
  command("control", paused_after(0));
  await("pause", [this] {
    now_s_ = clock_s_;
    return *paused_;
  });
  command("control", paused_after(1));
  await("step", [this] { return (step_s_ = clock_s_ - now_s_) > 0; });
  now_s_ += step_s_;
}

GazeboSession::~GazeboSession() {
  gz::msgs::Boolean reply;
  bool done = false;
  if (was_running_) node_->Request(topic("control"), gz::msgs::WorldControl(), 1000, reply, done);
}

void GazeboSession::find_world() {
  constexpr std::string_view kPrefix = "/world/";
  constexpr std::string_view kSuffix = "/control";
  std::vector<std::string> worlds;
  for (const auto deadline = Clock::now() + kDiscoveryPatience; worlds.empty();
       std::this_thread::sleep_for(50ms)) {
    if (Clock::now() > deadline) {
      throw JobError(
          "no Gazebo answered at GZ_IP={} in {} s. Start one with the same GZ_IP and GZ_PARTITION: "
          "scripts/gazebo gz sim -s --headless-rendering WORLD.sdf",
          std::getenv("GZ_IP"), kDiscoveryPatience.count());
    }
    std::vector<std::string> services;
    node_->ServiceList(services);
    for (const std::string& name : services) {
      if (!name.starts_with(kPrefix) || name.find('/', kPrefix.size()) != name.size() - kSuffix.size() ||
          !name.ends_with(kSuffix))
        continue;
      worlds.push_back(name.substr(kPrefix.size(), name.size() - kPrefix.size() - kSuffix.size()));
    }
  }
  if (worlds.size() > 1) {
    throw InputError("Gazebo runs several worlds ({}); give each its own GZ_PARTITION",
                     fmt::join(worlds, ", "));
  }
  world_ = worlds.front();
}

template <class Request>
void GazeboSession::command(const std::string& service, const Request& request) {
  gz::msgs::Boolean reply;
  bool done = false;
  if (!node_->Request(topic(service), request, kServicePatienceMs, reply, done) || !done || !reply.data()) {
    throw JobError("Gazebo did not carry out {}; is it still running?", topic(service));
  }
}

bool GazeboSession::wait(std::chrono::milliseconds patience, const std::function<bool()>& ready) {
  auto guard = lock();
  return changed_.wait_for(guard, patience, ready);
}

void GazeboSession::await(const std::string& awaited, const std::function<bool()>& ready) {
  if (!wait(kPatience, ready)) throw silence(awaited);
}

void GazeboSession::step(int count) {
  if (count <= 0) return;
  const double target_s = now_s_ + count * step_s_;
  command("control", paused_after(count));
  await("step", [&] { return (now_s_ = clock_s_) > target_s - step_s_ / 2; });
}

void GazeboSession::step_until(const std::string& awaited, const std::function<bool()>& ready) {
  const auto deadline = Clock::now() + kPatience;
  do {
    if (Clock::now() > deadline) throw silence(awaited);
    step(static_cast<int>(std::ceil(0.05 / step_s_)));
  } while (!wait(100ms, ready));
}

gz::msgs::Scene GazeboSession::scene() {
  gz::msgs::Scene scene;
  bool done = false;
  if (!node_->Request(topic("scene/info"), kServicePatienceMs, scene, done) || !done) {
    throw JobError("Gazebo did not list its models; its world needs the SceneBroadcaster system");
  }
  return scene;
}

void GazeboSession::add_model(const std::string& sdf, const Pose& X_WM) {
  gz::msgs::EntityFactory factory;
  factory.set_sdf(sdf);
  *factory.mutable_pose() = message_of(X_WM);
  command("create", factory);
  step(2);
}

void GazeboSession::remove_model(const std::string& name) {
  gz::msgs::Entity entity;
  entity.set_name(name);
  entity.set_type(gz::msgs::Entity::MODEL);
  command("remove", entity);
  step(2);
}

void GazeboSession::place(const std::string& model, const Pose& X_WM) {
  gz::msgs::Pose message = message_of(X_WM);
  message.set_name(model);
  command("set_pose", message);
}

}  // namespace whimbrel
