// Lets the Python tests work a MAVLink vehicle by hand: mavlink_pilot URL [SIMULATION_PORT] [shadow].
// Each line of input is a call, and is answered by a line of JSON with what the vehicle then observes.

#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/link/mavlink/remote.h"
#include "whimbrel/link/mavlink/vehicle.h"

namespace whimbrel {
namespace {

using Json = nlohmann::json;

Json describe(const Observation& seen) {
  Json json = {{"time", seen.time_s},
               {"airborne", seen.airborne},
               {"control", std::array{"ours", "pilot", "lost"}[static_cast<int>(seen.control)]}};
  if (const auto& estimate = seen.estimate) {
    const Vec3& p_W = estimate->X_WB.position;
    json["position"] = {p_W.x(), p_W.y(), p_W.z()};
    json["yaw"] = degrees(yaw_of(estimate->X_WB.rotation));
    json["age"] = seen.time_s - estimate->time_s;
  }
  if (seen.battery_fraction) json["battery"] = *seen.battery_fraction;
  if (seen.range_forward) json["range_forward"] = seen.range_forward->distance_m;
  if (seen.range_down) json["range"] = std::min(seen.range_down->distance_m, 1e9);
  return json;
}

void keep_sending(Vehicle& vehicle, const Command& command, double duration_s) {
  for (const double end_s = vehicle.now_s() + duration_s; vehicle.now_s() < end_s;) {
    vehicle.send(command);
    vehicle.wait_until(vehicle.now_s() + 0.04);
  }
}

void launch_and_cancel(Vehicle& vehicle) {
  auto launched = std::async(std::launch::async, [&] { vehicle.launch(2); });
  vehicle.land();
  launched.get();
}

void call(Vehicle& vehicle, const Json& words) {
  const std::string name = words.at(0);
  if (name == "launch") vehicle.launch(words.at(1));
  if (name == "launch_and_cancel") launch_and_cancel(vehicle);
  if (name == "land") vehicle.land();
  if (name == "announce") vehicle.announce(words.at(1));
  if (name == "wait") vehicle.wait_until(vehicle.now_s() + words.at(1).get<double>());
  if (name == "motors") vehicle.send(MotorCommand{{1, 1, 1, 1}});
  if (name == "move") {  // Forward, left and up, for some seconds.
    const Quat q_WB = vehicle.observe().estimate->X_WB.rotation;
    keep_sending(vehicle, VelocityCommand{q_WB * Vec3(words.at(1), words.at(2), words.at(3))}, words.at(4));
  }
  if (name == "lean") {  // Roll, pitch and yaw in degrees, and thrust over weight, for some seconds.
    const Quat q_WB = from_roll_pitch_yaw(radians(words.at(1)), radians(words.at(2)), radians(words.at(3)));
    keep_sending(vehicle, AttitudeCommand{q_WB, words.at(4)}, words.at(5));
  }
}

void run(const std::vector<std::string>& arguments) {
  const auto address = mavlink::Address::parse(arguments.at(0));
  mavlink::LinkOptions options{arguments[0], address.system, address.key};
  options.shadow = arguments.back() == "shadow";
  auto port = address.open();
  if (arguments.size() > 1 && arguments[1] != "shadow") {
    options.simulation = mavlink::connect_simulation("127.0.0.1", std::stoi(arguments[1]));
  }
  const auto vehicle = mavlink::connect(std::move(port), options);
  std::cout << describe(vehicle->observe()) << '\n';
  for (std::string line; std::getline(std::cin, line);) {
    Json reply = Json::object();
    try {
      call(*vehicle, Json::parse(line));
    } catch (const std::runtime_error& error) {
      reply["error"] = error.what();
    }
    reply.update(describe(vehicle->observe()));
    std::cout << reply << '\n';
  }
}

}  // namespace
}  // namespace whimbrel

int main(int argc, char** argv) try {
  whimbrel::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cout << nlohmann::json{{"error", error.what()}} << '\n';
  return 1;
}
