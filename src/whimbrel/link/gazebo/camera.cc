#include <algorithm>

#include "whimbrel/core/progress.h"
#include "whimbrel/link/gazebo/gazebo.h"
#include "whimbrel/link/gazebo/session.h"

namespace whimbrel {
namespace {

constexpr std::string_view kRigPrefix = "whimbrel_camera_";

// With no update rate, it draws at every step.
constexpr std::string_view kRig =
    R"(<sdf version="1.9"><model name="{0}"><static>true</static><link name="link">
<sensor name="camera" type="camera"><topic>/{0}/image</topic><camera><horizontal_fov>{1}</horizontal_fov>
<image><width>{2}</width><height>{3}</height><format>R8G8B8</format></image>
<clip><near>0.1</near><far>3000</far></clip></camera></sensor></link></model></sdf>)";

class Rig : public GazeboCamera {
 public:
  Rig(const std::string& vehicle, const std::vector<std::string>& expected_models)
      : session_(expected_models) {
    if (vehicle == kOurVehicle && std::ranges::count(expected_models, vehicle) == 0 && has_model(vehicle))
      session_.remove_model(vehicle);
  }

  ~Rig() override {
    try {
      remove();
    } catch (const JobError& error) {
      log_warning(error.what());
    }
  }

  cv::Mat rgb_from(const Pose& X_WC, const Pinhole& lens) override {
    const std::string name =
        fmt::format("{}{}x{}_{:.0f}", kRigPrefix, lens.width, lens.height, 1e6 * lens.horizontal_fov_rad);
    if (name != name_) add(name, lens);
    session_.place(name_, X_WC);
    session_.step(1);
    session_.await("image", [this] { return time_s_ > session_.now_s() - session_.step_s() / 2; });
    const auto lock = session_.lock();
    return rgb_;
  }

 private:
  bool has_model(const std::string& name) {
    return std::ranges::count(session_.scene().model(), name, &gz::msgs::Model::name) > 0;
  }

  void add(const std::string& name, const Pinhole& lens) {
    remove();
    // A run that was killed has left its camera behind.
    if (!has_model(name)) {
      session_.add_model(fmt::format(kRig, name, lens.horizontal_fov_rad, lens.width, lens.height), {});
    }
    name_ = name;
    const double added_s = session_.now_s();
    session_.subscribe<gz::msgs::Image>("/" + name + "/image", [this](const auto& image) {
      time_s_ = seconds_of(image.header().stamp());
      rgb_ = rgb_of(image);
    });
    session_.step_until("image", [&] { return time_s_ > added_s; });
  }

  void remove() {
    if (name_.empty()) return;
    session_.node().Unsubscribe("/" + name_ + "/image");
    session_.remove_model(std::exchange(name_, ""));
  }

  std::string name_;
  double time_s_ = 0;
  cv::Mat rgb_;
  GazeboSession session_;
};

}  // namespace

std::unique_ptr<GazeboCamera> connect_gazebo_camera(const std::string& vehicle,
                                                    const std::vector<std::string>& expected_models) {
  return std::make_unique<Rig>(vehicle, expected_models);
}

}  // namespace whimbrel
