#pragma once

#include "whimbrel/core/vehicle.h"

namespace whimbrel {

// Another vehicle with one more sensor fitted to it. All but observing is passed on.
class FittedVehicle : public Vehicle {
 public:
  explicit FittedVehicle(Vehicle& vehicle) : vehicle_(vehicle) {}

  bool lockstep() const override { return vehicle_.lockstep(); }
  double now_s() const override { return vehicle_.now_s(); }
  void wait_until(double time_s) override { vehicle_.wait_until(time_s); }
  void launch(double height_m) override { vehicle_.launch(height_m); }
  void send(const Command& command) override { vehicle_.send(command); }
  void land() override { vehicle_.land(); }
  void announce(const std::string& text) override { vehicle_.announce(text); }

 protected:
  Vehicle& vehicle_;
};

}  // namespace whimbrel
