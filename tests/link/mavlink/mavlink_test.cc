#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/fake_port.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/random.h"
#include "whimbrel/link/mavlink/session.h"

namespace whimbrel::mavlink {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Ned, AHeadingOfZeroFacesNorthAndPositivePitchRaisesTheNose) {
  EXPECT_TRUE((from_ned(ned_attitude(0, 0, 0)) * Vec3::UnitX()).isApprox(Vec3::UnitY()));
  EXPECT_TRUE((from_ned(ned_attitude(0, 0, kPi / 2)) * Vec3::UnitX()).isApprox(Vec3::UnitX()));
  EXPECT_NEAR((from_ned(ned_attitude(0, 0.3, 2)) * Vec3::UnitX()).z(), std::sin(0.3), 1e-12);
  EXPECT_NEAR((from_ned(ned_attitude(0.3, 0, 2)) * Vec3::UnitY()).z(), std::sin(0.3), 1e-12);
}

TEST(Ned, RotatingCommutesWithChangingFrames) {
  Random random(1, "ned");
  for (int i = 0; i < 100; ++i) {
    const Quat q_WB = from_roll_pitch_yaw(random.uniform(-kPi, kPi), random.uniform(-2, 2), i * kPi / 4);
    const Vec3 v_B(random.normal(), random.normal(), random.normal());
    const auto [w, x, y, z] = to_ned(q_WB).q;
    const Frd body = to_frd(v_B);
    const Vec3 world = Quat(w, x, y, z) * Vec3(body.forward, body.right, body.down);
    EXPECT_TRUE(from_ned(Ned{world.x(), world.y(), world.z()}).isApprox(q_WB * v_B));
    EXPECT_LT(from_ned(to_ned(q_WB)).angularDistance(q_WB), 1e-9);
  }
}

TEST(TimeSync, FindsWhenAReadingWasTrueDespiteDelayJitterAndDrift) {
  for (const double rate : {1.0, 1.0002, 0.9998}) {
    TimeSync sync;
    Random random(1, "jitter");
    const auto boot_s = [&](double now_s) { return 700 + rate * now_s; };
    const auto delay_s = [&] { return 0.08 + random.uniform(0, 0.015); };
    for (int i = 0; i < 30'000; ++i) {
      const double now_s = 0.02 * i;
      sync.note_stamp(boot_s(now_s), now_s + delay_s());
      if (i % 50 == 0) sync.note_round_trip(now_s - delay_s(), boot_s(now_s), now_s + delay_s());
      if (i > 500) {
        ASSERT_NEAR(sync.to_ours(boot_s(now_s)), now_s, 0.005);
      }
    }
  }
}

TEST(TimeSync, RecoversWhenTheAutopilotsClockHasPaused) {
  TimeSync sync;
  sync.note_round_trip(10, 110.01, 10.02);
  sync.note_round_trip(20, 115.01, 20.02);
  EXPECT_NEAR(sync.to_ours(115.01), 20.01, 0.011);
}

TEST(Address, ReadsEachForm) {
  EXPECT_EQ(Address::parse("udp://:14550").place, "127.0.0.1");
  EXPECT_EQ(Address::parse(" TCP://5760 ").number, 5760);
  EXPECT_EQ(Address::parse("udp://0.0.0.0:14550?System=3").system, 3);
  const Address serial = Address::parse("serial:///dev/serial/by-path/pci-0000:00:14.0:57600");
  EXPECT_EQ(serial.place, "/dev/serial/by-path/pci-0000:00:14.0");
  EXPECT_TRUE(serial.slow());
}

TEST(Address, NamesEachMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"udp:14550", "not a MAVLink address"}, {"udp://localhost", "give a port"},
      {"udp://:70000", "give a port"},        {"udp://:14550x", "give a port"},
      {"serial:///dev/ttyACM0", "baud rate"}, {"serial://57600", "give the device"},
      {"udp://:1?system=0", "from 1 to 255"}, {"udp://:1?sistem=1", "did you mean 'system'"},
      {"udp://:1?key", "name the file"},      {"udp://:1?key=/no/such/file", "/no/such/file"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { Address::parse(mistake.first); }, ThrowsMessage<InputError>(HasSubstr(mistake.second)));
  }
}

TEST(Wire, GarbageCostsNoMessageHoweverTheBytesAreCut) {
  auto sending = std::make_unique<FakePort>();
  std::string& bytes = sending->outgoing;
  Wire sender(std::move(sending));
  Random random(1, "garbage");
  constexpr uint32_t kCount = 500;
  for (uint32_t i = 0; i < kCount; ++i) {
    sender.join(1, i % 2 == 0);
    sender.send(mavlink_msg_attitude_encode_status, {.time_boot_ms = i, .yawspeed = 1});
    bytes += bytes.substr(0, random.integer(0, 20));  // A frame that breaks off.
    for (int n = random.integer(0, 9); n > 0; --n) bytes += static_cast<char>(random.integer(250, 260));
  }
  bytes.append(MAVLINK_MAX_PACKET_LEN, '\0');

  auto receiving = std::make_unique<FakePort>();
  for (size_t at = 0; at < bytes.size(); at += receiving->incoming.back().size()) {
    receiving->incoming.push_back(bytes.substr(at, random.integer(1, 100)));
  }
  uint32_t next = 0;
  Wire(std::move(receiving)).receive([&](const mavlink_message_t& message, bool) {
    EXPECT_EQ(mavlink_msg_attitude_get_time_boot_ms(&message), next++);
  });
  EXPECT_EQ(next, kCount);
}

TEST(Session, ReadsRealTelemetry) {
  const char* data = std::getenv("WHIMBREL_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "WHIMBREL_TEST_DATA is not set";
  const std::string log = read_file(fs::path(data) / "mavlink/disarmed-vehicle.tlog");

  // The log's time stamps are garbage to the parser. The counts are pymavlink's.
  auto whole = std::make_unique<FakePort>();
  whole->incoming.push_back(log);
  std::map<uint32_t, int> counts;
  Wire(std::move(whole)).receive([&](const mavlink_message_t& message, bool) { ++counts[message.msgid]; });
  EXPECT_EQ(counts[MAVLINK_MSG_ID_HEARTBEAT], 44);
  EXPECT_EQ(counts[MAVLINK_MSG_ID_ATTITUDE], 26);
  EXPECT_EQ(counts[MAVLINK_MSG_ID_PARAM_VALUE], 581);

  auto port = std::make_unique<FakePort>();
  port->incoming.push_back(log);
  Session session(std::move(port), {});
  session.update(0);
  ASSERT_TRUE(session.vehicle());
  const Telemetry& vehicle = *session.vehicle();
  EXPECT_EQ(&vehicle.firmware, &kArduPilot);
  EXPECT_EQ(session.candidates(), std::set{1});  // A ground station and a radio spoke too.
  EXPECT_FALSE(vehicle.armed || vehicle.airborne() || vehicle.rebooted);
  EXPECT_FALSE(vehicle.estimate());  // It had no fix.
  EXPECT_EQ(vehicle.battery_fraction, 0.99);
  EXPECT_NEAR(*vehicle.boot_s, 41.467, 1e-9);
  EXPECT_NEAR(vehicle.parameters.at("AUTOTUNE_MIN_D"), 0.001, 1e-9);
}

}  // namespace
}  // namespace whimbrel::mavlink
