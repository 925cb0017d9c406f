#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/link/mavlink/ned.h"
#include "whimbrel/link/mavlink/wire.h"
#include "whimbrel/link/sitl/back_end.h"

namespace whimbrel::sitl {
namespace {

using mavlink::to_frd;
using mavlink::to_ned;

constexpr double kStep_s = 0.004;
constexpr double kEarthRadiusM = 6371000;              // PX4's own.
const Vec3 kMagneticField_W(0.0110, 0.2152, -0.4280);  // In gauss.

class Px4BackEnd : public BackEnd {
 public:
  Px4BackEnd(std::unique_ptr<mavlink::Port> port, Random noise) : wire_(std::move(port)), noise_(noise) {}

  // PX4 boots only as its clock advances, and sends no outputs until it has. Nor does it for a step on which
  // its controllers did not run, so a long silence is also answered.
  std::optional<Step> next_step(double timeout_s) override {
    bool fresh = false;
    while (!fresh) {
      const bool heard = wire_.port().wait(booted_ || wire_.bytes_received() == 0 ? timeout_s : kStep_s);
      wire_.receive([&](const mavlink_message_t& message, bool) { fresh |= read_outputs(message); });
      if (wire_.port().closed()) throw JobError("PX4 has closed its connection");
      if (heard) continue;
      silent_s_ += timeout_s;
      if (wire_.bytes_received() == 0 || (booted_ && silent_s_ < 1)) return {};
      break;
    }
    booted_ |= fresh;
    silent_s_ = 0;
    return step_;
  }

  void answer(const Readings& readings) override {
    if (steps_ % 25 == 0) queue_gps(readings);
    if (steps_ % 10 == 0 && readings.max_range_m > 0) queue_range(readings);
    queue_sensors(readings);
    wire_.flush();
    ++steps_;
  }

 private:
  // An output is taken as a share of the top thrust, which is what PX4 assumes with THR_MDL_FAC at zero.
  bool read_outputs(const mavlink_message_t& message) {
    if (message.msgid != MAVLINK_MSG_ID_HIL_ACTUATOR_CONTROLS) return false;
    const auto outputs = mavlink::decode(mavlink_msg_hil_actuator_controls_decode, message);
    const bool armed = (outputs.mode & MAV_MODE_FLAG_SAFETY_ARMED) != 0;
    for (size_t i = 0; i < step_.thrusts.size(); ++i) {
      const double output = outputs.controls[i];
      step_.thrusts[i] = armed && output > 0 ? std::min(output, 1.0) : 0;
    }
    return true;
  }

  // PX4 takes a reading that never changes for a failed sensor.
  Vec3 noisy(const Vec3& value, double deviation) {
    Vec3 reading = value;
    for (double& component : reading) component += noise_.normal(0, deviation);
    return reading;
  }

  void queue_sensors(const Readings& readings) {
    constexpr uint32_t kImu = 0x3F;
    constexpr uint32_t kMagnetometerAndBarometer = 0x1C0 | 0x1A00;
    const auto force = to_frd(noisy(readings.specific_force_B, 0.03));
    const auto gyro = to_frd(noisy(readings.angular_velocity_B, 0.002));
    const auto field = to_frd(noisy(readings.X_WB.rotation.conjugate() * kMagneticField_W, 0.001));
    const double altitude_m = kHomeAltitudeM + readings.X_WB.position.z() + noise_.normal(0, 0.08);
    const double kelvin = 288.15 - 0.0065 * altitude_m;  // The standard atmosphere.
    mavlink_hil_sensor_t sensors{.time_usec = static_cast<uint64_t>(std::llround(readings.time_s * 1e6))};
    sensors.xacc = force.forward;
    sensors.yacc = force.right;
    sensors.zacc = force.down;
    sensors.xgyro = gyro.forward;
    sensors.ygyro = gyro.right;
    sensors.zgyro = gyro.down;
    sensors.xmag = field.forward;
    sensors.ymag = field.right;
    sensors.zmag = field.down;
    sensors.abs_pressure = 1013.25 * std::pow(kelvin / 288.15, 5.25588);
    sensors.pressure_alt = altitude_m;
    sensors.temperature = kelvin - 273.15;
    sensors.fields_updated = steps_ % 5 == 0 ? kImu | kMagnetometerAndBarometer : kImu;
    wire_.queue(mavlink_msg_hil_sensor_encode_status, sensors);
  }

  // Each fix is sent a period late, which is about the delay that PX4 expects of a receiver.
  void queue_gps(const Readings& readings) {
    if (fix_) wire_.queue(mavlink_msg_hil_gps_encode_status, *fix_);
    const auto position = to_ned(noisy(readings.X_WB.position, 0.05));
    const auto velocity = to_ned(noisy(readings.velocity_W, 0.02));
    const double parallel_m = kEarthRadiusM * std::cos(radians(kHomeLatitudeDeg));
    mavlink_hil_gps_t fix{.time_usec = static_cast<uint64_t>(std::llround(readings.time_s * 1e6))};
    fix.lat = std::lround((kHomeLatitudeDeg + degrees(position.north / kEarthRadiusM)) * 1e7);
    fix.lon = std::lround((kHomeLongitudeDeg + degrees(position.east / parallel_m)) * 1e7);
    fix.alt = std::lround((kHomeAltitudeM - position.down) * 1e3);
    fix.eph = 30;
    fix.epv = 40;
    fix.vel = std::lround(std::hypot(velocity.north, velocity.east) * 100);
    fix.vn = std::lround(velocity.north * 100);
    fix.ve = std::lround(velocity.east * 100);
    fix.vd = std::lround(velocity.down * 100);
    fix.cog = UINT16_MAX;  // Unknown.
    fix.fix_type = GPS_FIX_TYPE_3D_FIX;
    fix.satellites_visible = 12;
    fix_ = fix;
  }

  void queue_range(const Readings& readings) {
    const double range_m =
        std::clamp(readings.range_m + noise_.normal(0, 0.01), 0.02, readings.max_range_m + 1);
    mavlink_distance_sensor_t range{.time_boot_ms = static_cast<uint32_t>(readings.time_s * 1e3)};
    range.min_distance = 1;
    range.max_distance = std::lround(readings.max_range_m * 100);
    range.current_distance = std::lround(range_m * 100);
    range.type = MAV_DISTANCE_SENSOR_LASER;
    range.orientation = MAV_SENSOR_ROTATION_PITCH_270;
    wire_.queue(mavlink_msg_distance_sensor_encode_status, range);
  }

  mavlink::Wire wire_;
  Random noise_;
  Step step_{kStep_s};
  std::optional<mavlink_hil_gps_t> fix_;
  uint64_t steps_ = 0;
  bool booted_ = false;
  double silent_s_ = 0;
};

}  // namespace

std::unique_ptr<BackEnd> make_px4_back_end(std::unique_ptr<mavlink::Port> port, Random noise) {
  return std::make_unique<Px4BackEnd>(std::move(port), noise);
}

}  // namespace whimbrel::sitl
