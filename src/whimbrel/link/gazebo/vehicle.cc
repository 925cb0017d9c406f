#include <gz/msgs/boolean.pb.h>
#include <gz/msgs/twist.pb.h>

#include <algorithm>

#include "whimbrel/core/files.h"
#include "whimbrel/link/gazebo/gazebo.h"
#include "whimbrel/link/gazebo/sensors.h"

namespace whimbrel {
namespace {

constexpr double kTickS = 0.04;
constexpr double kStandingM = 0.25;  // Lower than this, it is on the ground.
constexpr double kLaunchPatienceS = 20;
constexpr double kLandingMS = 0.7;

class SteppedVehicle : public GazeboVehicle {
 public:
  SteppedVehicle(const std::string& name, const std::optional<Pose>& start,
                 const std::vector<std::string>& expected_models)
      : session_(expected_models) {
    // A little above the start, so that it is not wedged into uneven ground.
    const Pose X_WM = Pose{{0, 0, 0.05}} * start.value_or(Pose());
    const gz::msgs::Model model = find_or_add(name, X_WM);
    twist_ = session_.node().Advertise<gz::msgs::Twist>("/" + name + "/cmd_vel");
    enable_ = session_.node().Advertise<gz::msgs::Boolean>("/" + name + "/enable");
    sensors_.listen(session_, model);
    session_.step_until(fmt::format("odometry, images and ranges from '{}'", name),
                        [this] { return sensors_.started(); });
    session_.step_until(fmt::format("listener to /{}/cmd_vel", name),
                        [this] { return twist_.HasConnections() && enable_.HasConnections(); });
    if (start) {
      // Placing keeps a model's velocity, so it is brought to rest first.
      for (int round = 0; round < 2; ++round) {
        session_.place(name, X_WM);
        advance(session_.step_s());
        hover_for(0.4);
      }
    }
    check_contacts_are_published(name);
    const auto lock = session_.lock();
    const std::optional<Range> range = sensors_.observation(session_.now_s()).range_down;
    const bool touching = sensors_.last_contact.time_s > session_.now_s() - 0.2;
    if (!touching && (range ? range->distance_m > kStandingM : start && start->position.z() > kStandingM))
      phase_ = Phase::kFlying;
    sensors_.last_contact = {};
    sensors_.untaken_path.clear();
  }

  ~SteppedVehicle() override { twist_.Publish(gz::msgs::Twist()); }

  bool lockstep() const override { return true; }
  double now_s() const override { return session_.now_s(); }

  void wait_until(double time_s) override {
    while (time_s - now_s() > session_.step_s() / 2) advance(std::min(kTickS, time_s - now_s()));
  }

  Observation observe() override {
    const auto lock = session_.lock();
    Observation observation = sensors_.observation(now_s());
    observation.airborne = phase_ != Phase::kStanding;
    return observation;
  }

  void launch(double height_m) override {
    if (height_m <= 0)
      throw InputError(
          "Gazebo's controller takes only velocities, so a skill cannot lift off by itself there");
    set_motors(true);
    if (phase_ == Phase::kFlying) return;
    const double ground_m = height_now_m();
    const double deadline_s = now_s() + kLaunchPatienceS + height_m;
    while (!collided_with_) {
      const double risen_m = height_now_m() - ground_m;
      if (risen_m > height_m - 0.1) break;
      if (now_s() > deadline_s)
        throw JobError("the vehicle did not climb in Gazebo; is something on top of it?");
      if (risen_m > kStandingM) phase_ = Phase::kFlying;
      command_ = {{0, 0, std::min(1.5, 2 * (height_m - risen_m))}};
      advance(kTickS);
    }
    phase_ = Phase::kFlying;
    command_ = {};
  }

  void send(const Command& command) override {
    const auto* velocity = std::get_if<VelocityCommand>(&command);
    if (velocity == nullptr) throw JobError("Gazebo's controller takes only velocities");
    if (phase_ == Phase::kFlying) command_ = *velocity;
  }

  void land() override {
    if (phase_ != Phase::kFlying) return;
    phase_ = Phase::kLanding;
    command_ = {{0, 0, -kLandingMS}};
  }

  std::optional<std::string> collided_with() const override { return collided_with_; }

  std::vector<Estimate> take_path() override {
    const auto lock = session_.lock();
    return std::exchange(sensors_.untaken_path, {});
  }

 private:
  enum class Phase { kStanding, kFlying, kLanding };

  gz::msgs::Model find_or_add(const std::string& name, const Pose& X_WM) {
    for (const bool added : {false, true}) {
      const gz::msgs::Scene scene = session_.scene();
      std::vector<std::string> names = {kOurVehicle};
      for (const gz::msgs::Model& model : scene.model()) {
        if (model.name() == name) return model;
        names.push_back(model.name());
      }
      if (name != kOurVehicle)
        throw InputError("Gazebo's world has no model '{}'; {}", name, suggest(name, names));
      if (!added)
        session_.add_model(read_file(resource_folder("gazebo") / "models" / name / "model.sdf"), X_WM);
    }
    throw JobError("Gazebo did not add the model '{}'; see its own messages", name);
  }

  // Without the Contact system, a crash would pass for a flight.
  void check_contacts_are_published(const std::string& name) {
    std::vector<std::string> topics;
    session_.node().TopicList(topics);
    for (const std::string& topic : topics) {
      if (topic.starts_with(session_.topic("model/" + name + "/")) && topic.ends_with("/contact")) return;
    }
    throw InputError("Gazebo does not publish the contacts of '{}'; its world needs gz-sim-contact-system",
                     name);
  }

  double height_now_m() const {
    const auto lock = session_.lock();
    return sensors_.observation(session_.now_s()).estimate->X_WB.position.z();
  }

  void set_motors(bool on) {
    gz::msgs::Boolean message;
    message.set_data(on);
    enable_.Publish(message);
    powered_ = on;
  }

  void hover_for(double duration_s) {
    set_motors(true);
    advance(duration_s);
  }

  // Gazebo's controller wants its velocity in the tilted body frame, and a yaw rate.
  void steer() {
    auto lock = session_.lock();
    const Quat q_WB = sensors_.observation(session_.now_s()).estimate->X_WB.rotation;
    lock.unlock();
    const Vec3 velocity_B = q_WB.inverse() * command_.velocity_W;
    gz::msgs::Twist twist;
    twist.mutable_linear()->set_x(velocity_B.x());
    twist.mutable_linear()->set_y(velocity_B.y());
    twist.mutable_linear()->set_z(velocity_B.z());
    if (command_.yaw_rad)
      twist.mutable_angular()->set_z(
          std::clamp(1.5 * wrap_angle(*command_.yaw_rad - yaw_of(q_WB)), -1.0, 1.0));
    twist_.Publish(twist);
  }

  void advance(double duration_s) {
    if (powered_) steer();
    const double step_s = session_.step_s();
    session_.step(std::max(1, static_cast<int>(std::lround(duration_s / step_s))));
    session_.await("sensor reading", [&] { return sensors_.caught_up(session_.now_s(), step_s); });
    auto lock = session_.lock();
    const GazeboSensors::Contact contact =
        phase_ == Phase::kStanding ? sensors_.last_contact : std::exchange(sensors_.last_contact, {});
    lock.unlock();
    if (phase_ == Phase::kStanding) standing_until_s_ = session_.now_s();
    if (contact.time_s <= standing_until_s_) return;
    if (phase_ == Phase::kFlying && !collided_with_) collided_with_ = contact.with;
    if (phase_ == Phase::kLanding) {
      phase_ = Phase::kStanding;
      command_ = {};
      set_motors(false);
    }
  }

  GazeboSensors sensors_;
  GazeboSession session_;
  gz::transport::Node::Publisher twist_;
  gz::transport::Node::Publisher enable_;
  VelocityCommand command_;
  Phase phase_ = Phase::kStanding;
  bool powered_ = false;
  double standing_until_s_ = 0;
  std::optional<std::string> collided_with_;
};

}  // namespace

std::unique_ptr<GazeboVehicle> connect_gazebo_vehicle(const std::string& model,
                                                      const std::optional<Pose>& start,
                                                      const std::vector<std::string>& expected_models) {
  return std::make_unique<SteppedVehicle>(model, start, expected_models);
}

}  // namespace whimbrel
