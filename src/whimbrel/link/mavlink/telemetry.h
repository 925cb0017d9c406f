#pragma once

#include <map>

#include "whimbrel/core/observation.h"
#include "whimbrel/link/mavlink/firmware.h"
#include "whimbrel/link/mavlink/ned.h"
#include "whimbrel/link/mavlink/time_sync.h"
#include "whimbrel/link/mavlink/wire.h"

namespace whimbrel::mavlink {

// What one autopilot has told us. Positions are east, north and up from the autopilot's own origin.
class Telemetry {
 public:
  explicit Telemetry(const Firmware& its_firmware) : firmware(its_firmware) {}

  // Ignores a message that a newer one of its kind has overtaken, and one whose numbers are not finite.
  void read(const mavlink_message_t& message, double now_s);

  std::optional<Estimate> estimate() const;
  std::optional<Range> range_down() const { return on_our_clock(range_down_); }
  std::optional<Range> range_forward() const { return on_our_clock(range_forward_); }
  bool airborne() const;

  const Firmware& firmware;
  double heard_s = 0;
  double heartbeat_s = 0;
  uint32_t mode = 0;
  bool armed = false;
  bool signs = false;
  bool rebooted = false;
  std::optional<double> boot_s;      // The newest time stamp.
  std::optional<bool> ready_to_arm;  // Empty if the autopilot does not say.
  std::optional<double> battery_fraction;
  std::map<std::string, double> parameters;

 private:
  template <class Value>
  struct Stamped {
    double boot_s;
    Value value;
    Vec3 rate;
  };

  bool overtaken(const mavlink_message_t& message);
  bool note_stamp(uint32_t boot_ms, double previous_boot_s);
  void read_heartbeat(const mavlink_heartbeat_t& heartbeat);
  void read_status(const mavlink_sys_status_t& status);
  void read_position(const mavlink_local_position_ned_t& position);
  void read_attitude(uint32_t boot_ms, const NedAttitude& attitude, const Frd& rates);
  void read_range(const mavlink_distance_sensor_t& range);
  Pose pose_at(double boot_time_s) const;
  std::optional<Range> on_our_clock(std::optional<Range> range) const;

  TimeSync sync_;
  std::optional<Stamped<Vec3>> position_;
  std::optional<Stamped<Quat>> attitude_;
  std::optional<Range> range_down_;  // These two are on the autopilot's clock.
  std::optional<Range> range_forward_;
  std::optional<bool> landed_;
  double ground_z_ = 0;
  int64_t count_ = 0;  // The sequence number, unwrapped.
  std::map<uint32_t, std::pair<int64_t, double>> last_count_and_time_;
};

}  // namespace whimbrel::mavlink
