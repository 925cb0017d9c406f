#include "whimbrel/link/relay/relay_vehicle.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr double kOnTheGround_m = 0.3;
constexpr double kYawGain_per_s = 2.5;
constexpr double kFastestTurn_rad_s = 2;

}  // namespace

class RelayVehicle::Pictures : public FrameSource {
 public:
  explicit Pictures(RelayVehicle& vehicle) : vehicle_(vehicle) {}

  std::optional<Picture> take() override {
    const std::scoped_lock lock(vehicle_.mutex_);
    return std::exchange(vehicle_.picture_, std::nullopt);
  }

 private:
  RelayVehicle& vehicle_;
};

std::unique_ptr<FrameSource> RelayVehicle::camera() { return std::make_unique<Pictures>(*this); }

void RelayVehicle::feed(const Estimate& estimate) {
  const std::scoped_lock lock(mutex_);
  newest_.estimate = estimate;
  history_.remember(estimate);
}

void RelayVehicle::feed(Picture picture) {
  const std::scoped_lock lock(mutex_);
  picture_ = std::move(picture);
}

void RelayVehicle::feed(Range range, bool forward) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Pose> X_WB = history_.at(range.time_s);
  if (!X_WB) return;
  range.X_WB = *X_WB;
  (forward ? newest_.range_forward : newest_.range_down) = range;
}

void RelayVehicle::feed(Scan scan) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Pose> X_WB = history_.at(scan.time_s);
  if (!X_WB) return;
  scan.X_WB = *X_WB;
  newest_.scan = std::move(scan);
}

// The clock may be a simulator's, so it is polled.
void RelayVehicle::wait_until(double time_s) {
  while (!interrupted_ && now_s() < time_s) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

Observation RelayVehicle::observe() {
  const double time_s = now_s();
  const std::scoped_lock lock(mutex_);
  newest_.time_s = time_s;
  newest_.airborne = !newest_.range_down || newest_.range_down->distance_m > kOnTheGround_m;
  return newest_;
}

void RelayVehicle::launch(double /*height_m*/) {
  if (!observe().airborne) throw JobError("the vehicle is on the ground; take off first");
}

void RelayVehicle::send(const Command& command) {
  const auto* velocity = std::get_if<VelocityCommand>(&command);
  if (velocity == nullptr) throw JobError("this link carries only velocities");
  const std::optional<Estimate> estimate = observe().estimate;
  const double turn_rad =
      velocity->yaw_rad && estimate ? wrap_angle(*velocity->yaw_rad - yaw_of(estimate->X_WB.rotation)) : 0;
  sender_(velocity->velocity_W,
          std::clamp(kYawGain_per_s * turn_rad, -kFastestTurn_rad_s, kFastestTurn_rad_s));
}

}  // namespace whimbrel
