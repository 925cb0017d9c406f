// The driver against a device that is scripted from Slamtec's protocol document, on a pseudo-terminal.

#include <asm/termbits.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/fake_vehicle.h"
#include "support/files.h"
#include "whimbrel/core/random.h"
#include "whimbrel/core/scan.h"
#include "whimbrel/link/lidar/lidar_vehicle.h"

namespace whimbrel::rplidar {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// The room that the device sees: a spiral, with nothing from 200 to 210 degrees.
int room_mm(double angle_deg) {
  angle_deg = std::fmod(angle_deg + 360, 360);
  return angle_deg > 200 && angle_deg < 210 ? 0 : static_cast<int>(1000 + 10 * angle_deg);
}

void put(Bytes& bytes, uint32_t value, int count) {
  for (int i = 0; i < count; ++i) bytes.push_back(value >> (8 * i));
}

// The next packet of a stream, in steps of 0.75 degrees.
Bytes packet(int type, double& angle_deg) {
  const auto step = [&] { return std::exchange(angle_deg, std::fmod(angle_deg + 0.75, 360)); };
  const auto angle_q6 = static_cast<uint32_t>(64 * angle_deg);
  Bytes bytes;
  if (type == 0x81) {
    put(bytes, (47 << 2) | (angle_q6 == 0 ? 1 : 2), 1);
    put(bytes, (angle_q6 << 1) | 1, 2);
    put(bytes, 4 * room_mm(step()), 2);
    return bytes;
  }
  put(bytes, angle_q6 << 16, 4);
  for (int i = 0; type == 0x85 && i < 40; ++i) put(bytes, room_mm(step()), 2);
  for (int i = 0; type == 0x82 && i < 16; ++i) {
    put(bytes, (room_mm(step() - 50 / 8.0) << 2) | (50 >> 4), 2);
    put(bytes, (room_mm(step() - 45 / 8.0) << 2) | (45 >> 4), 2);
    put(bytes, (50 & 15) | ((45 & 15) << 4), 1);
  }
  uint8_t sum = 0;
  for (const uint8_t byte : bytes) sum ^= byte;
  bytes[0] = 0xA0 | (sum & 15);
  bytes[1] = 0x50 | (sum >> 4);
  return bytes;
}

struct Script {
  int model = 0x18;
  int minor = 29;
  unsigned baud = 115200;
  std::vector<std::pair<int, int>> modes = {{0x81, 508}, {0x82, 254}, {0x84, 127}};  // Type, microseconds.
  int resets_needed = 0;
  int streaming = 0;  // The type that it is sending already.
};
const Script kS1{.model = 0x61, .minor = 28, .baud = 256000, .modes = {{0x81, 244}, {0x85, 108}}};

class ScriptedLidar {
 public:
  ScriptedLidar(const fs::path& link, Script script) : script_(std::move(script)) {
    unlockpt(master_);
    fs::remove(link);
    fs::create_symlink(ptsname(master_), link);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) serve();
    });
  }
  ~ScriptedLidar() {
    thread_ = {};
    close(master_);
  }

  std::atomic<int> streaming = 0;
  std::atomic<int> rpm = 0;

 private:
  void send(const Bytes& bytes) const { std::ignore = write(master_, bytes.data(), bytes.size()); }

  void answer(uint8_t type, const Bytes& data) const {
    send({0xA5, 0x5A, static_cast<uint8_t>(data.size()), 0, 0, 0, type});
    send(data);
  }

  void start(int type) {
    send({0xA5, 0x5A, static_cast<uint8_t>(type == 0x81 ? 5 : 84), 0, 0, 0x40, static_cast<uint8_t>(type)});
    script_.streaming = type;
  }

  void configure(const Bytes& payload) const {
    Bytes data(payload.begin(), payload.begin() + 4);
    if (payload[0] == 0x70) put(data, script_.modes.size(), 2);
    if (payload[0] == 0x71) put(data, 256 * script_.modes.at(payload.at(4)).second, 4);
    if (payload[0] == 0x74) put(data, 256 * (script_.model == 0x61 ? 40 : 12), 4);
    if (payload[0] == 0x75) put(data, script_.modes.at(payload.at(4)).first, 1);
    if (script_.minor >= 24) answer(0x20, data);
  }

  void obey(uint8_t request, const Bytes& payload) {
    script_.streaming = 0;
    Bytes info = {static_cast<uint8_t>(script_.model), static_cast<uint8_t>(script_.minor), 1};
    info.resize(20);
    if (request == 0x50) answer(4, info);
    if (request == 0x52) answer(6, script_.resets_needed > 0 ? Bytes{2, 0x34, 0x12} : Bytes{0, 0, 0});
    if (request == 0x84) configure(payload);
    if (request == 0xA8) rpm = payload.at(0) + 256 * payload.at(1);
    if (request == 0x40) send({'R', 'P', ' ', 'L', 'I', 'D', 'A', 'R', '\r', '\n'});
    if (request == 0x40) --script_.resets_needed;
    if (script_.resets_needed > 0) return;
    if (request == 0x20) start(0x81);
    if (request == 0x82 && script_.minor >= 17)
      start(payload.at(0) == 0 ? 0x82 : script_.modes.at(payload[0]).first);
  }

  void serve() {
    std::this_thread::sleep_for(2ms);
    termios2 line{};
    ioctl(master_, TCGETS2, &line);
    for (uint8_t byte = 0; read(master_, &byte, 1) == 1;) {
      if (line.c_ospeed != script_.baud || (heard_.empty() && byte != 0xA5)) continue;
      heard_.push_back(byte);
      if (heard_.size() == 2 && byte < 0x80) {
        obey(std::exchange(heard_, {})[1], {});
      } else if (heard_.size() > 3 && heard_.size() == heard_[2] + 4U) {
        uint8_t sum = 0;
        for (const uint8_t one : heard_) sum ^= one;
        EXPECT_EQ(sum, 0);
        obey(heard_[1], {heard_.begin() + 3, heard_.end() - 1});
        heard_.clear();
      }
    }
    streaming = script_.streaming;
    for (int i = 0; streaming != 0 && i < (streaming == 0x81 ? 30 : 1); ++i)
      send(packet(streaming, angle_deg_));
  }

  Script script_;
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  Bytes heard_;
  double angle_deg_ = 0;
  std::jthread thread_;
};

template <class Ask>
auto await(const Ask& ask) {
  auto answer = ask();
  for (int wait = 0; wait < 2000 && !answer; ++wait, answer = ask()) std::this_thread::sleep_for(10ms);
  return answer;
}

int count_wrong(const std::vector<Sample>& samples) {
  return static_cast<int>(std::ranges::count_if(samples, [](const Sample& sample) {
    return std::abs(1e3 * sample.distance_m - room_mm(sample.angle_deg)) > 2;
  }));
}

class Rplidar : public testing::Test {
 protected:
  static void expect_room(Device& device) {
    const auto turn = await([&] { return device.take(); });
    ASSERT_TRUE(turn);
    EXPECT_NEAR(turn->samples.size(), 480, 2);
    EXPECT_EQ(count_wrong(turn->samples), 0);
  }

  TemporaryFolder folder;
  std::string port = folder.path() / "pci-0000:00:14.0-port0";
};

TEST_F(Rplidar, ReadsEachModelInItsFastestDocumentedMode) {
  const std::pair<Script, int> cases[] = {
      {{}, 0x82}, {{.minor = 15}, 0x81}, {{.minor = 20}, 0x82}, {kS1, 0x85}, {{.streaming = 0x81}, 0x82}};
  for (const auto& [script, type] : cases) {
    const ScriptedLidar lidar(port, script);
    {
      Device device(port);
      expect_room(device);
      EXPECT_EQ(lidar.streaming, type);
      EXPECT_EQ(lidar.rpm, script.model == 0x61 ? 600 : 0);
    }
    EXPECT_TRUE(await([&] { return lidar.streaming == 0 && lidar.rpm == 0; }));
  }
}

TEST_F(Rplidar, ResetsOutOfAProtectionStopOnce) {
  {
    const ScriptedLidar lidar(port, {.resets_needed = 1});
    Device device(port);
    expect_room(device);
  }
  const ScriptedLidar broken(port, {.resets_needed = 2});
  EXPECT_THAT([&] { Device{port}; }, testing::ThrowsMessage<JobError>(HasSubstr("fault 0x1234")));
}

TEST_F(Rplidar, NamesWhatIsWrongWithThePort) {
  EXPECT_THAT(input_error_of([&] { Device{port}; }), HasSubstr("cannot open"));
  EXPECT_THAT(input_error_of([&] { Device{folder.write("plain", "text")}; }), HasSubstr("not a serial port"));
  const ScriptedLidar lidar(port, kS1);
  EXPECT_THAT([&] { Device{port + ":115200"}; },
              testing::ThrowsMessage<JobError>(HasSubstr("no RPLiDAR answers")));
  const Device first(port + ":256000");
  EXPECT_THAT(input_error_of([&] { Device{port}; }), HasSubstr("in use"));
}

TEST_F(Rplidar, GoesQuietWhenUnpluggedAndComesBack) {
  std::optional<ScriptedLidar> lidar(std::in_place, port, Script{});
  Device device(port);
  expect_room(device);
  lidar.reset();
  fs::remove(port);
  std::this_thread::sleep_for(500ms);
  device.take();
  std::this_thread::sleep_for(100ms);
  EXPECT_FALSE(device.take());
  lidar.emplace(port, Script{});
  expect_room(device);
}

TEST_F(Rplidar, MountingTurnsClockwiseAnglesIntoTheBodys) {
  const ScriptedLidar lidar(port, {});
  for (const bool left : {true, false}) {
    FakeVehicle bare;
    bare.state.X_WB.position = {1, 2, 3};
    LidarVehicle vehicle(bare, std::make_unique<Device>(port), {left, radians(135), {0, 0.1, 0}});
    const auto scan = await([&] { return vehicle.observe().scan; });
    ASSERT_TRUE(scan);
    EXPECT_NEAR(distance_towards(*scan, radians(180)), 1e-3 * room_mm(left ? 45 : 315), 0.02);
    EXPECT_NEAR(distance_towards(*scan, radians(90)), 1e-3 * room_mm(left ? 315 : 45), 0.02);
    EXPECT_TRUE(std::isinf(distance_towards(*scan, radians(left ? 340 : 290))));
    EXPECT_TRUE(scan->X_WB.position.isApprox(Vec3(1, 2.1, 3)));
    EXPECT_NEAR(scan->beams.front().age_s, 480 * 254e-6, 2e-3);
    EXPECT_NEAR(scan->beams.back().age_s, 0, 1e-6);
  }
}

TEST(Decoder, FindsItsPlaceAfterGarbageAndLostBytes) {
  for (const int type : {0x81, 0x82, 0x85}) {
    Random random(1, "garbage");
    Decoder decoder(*format_of(type));
    std::vector<Sample> samples;
    double angle_deg = 0;
    const int packets = type == 0x81 ? 400 : 12;
    for (int burst = 0; burst < 100; ++burst) {
      Bytes bytes;
      for (int i = 0; i < packets; ++i) std::ranges::copy(packet(type, angle_deg), std::back_inserter(bytes));
      bytes.resize(bytes.size() - random.integer(0, 4));
      for (int i = random.integer(0, 200); i > 0; --i) put(bytes, random.bits(), 1);
      const size_t cut = random.integer(0, 300);
      for (const auto part : {std::span(bytes).first(cut), std::span(bytes).subspan(cut)})
        std::ranges::copy(decoder.read(part), std::back_inserter(samples));
    }
    EXPECT_GT(samples.size(), 31000);
    EXPECT_LE(count_wrong(samples), type == 0x81 ? 3 : 0);  // Standard packets have no checksum.
  }
}

}  // namespace
}  // namespace whimbrel::rplidar
