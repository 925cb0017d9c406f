#pragma once

#include <string>

#include "whimbrel/link/lidar/serial_line.h"

namespace whimbrel::rplidar {

struct Mode {
  uint32_t id = 0;
  Format format = Format::kStandard;
  double sample_s = 500e-6;  // An A1's figures, for firmware too old to give its own.
  double max_distance_m = 12;
};

// One lidar that is scanning, from opening its port until this is destroyed.
class Session {
 public:
  // Finds the baud rate if it is empty, checks the lidar's health, and starts its fastest readable mode.
  // Throws InputError if the port cannot be opened, and JobError if no healthy lidar answers.
  Session(const std::string& device, std::optional<int> baud);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  int baud() const { return baud_; }
  const Mode& mode() const { return mode_; }
  std::string describe() const;

  // Measurements, as `SerialLine::read` gives them.
  Bytes read(double timeout_s);

 private:
  // The answer's data; nothing but the answer's type if it begins a stream.
  std::optional<Bytes> ask(Request request, const Bytes& payload, std::optional<uint8_t> answer_type);
  std::optional<uint32_t> setting(uint32_t key, std::optional<uint32_t> mode = std::nullopt);
  bool greet(int baud);
  void check_health();
  void choose_mode();
  void run_motor(bool on) const;

  std::string device_;
  SerialLine line_;
  Bytes received_;
  int baud_ = 0;
  uint32_t model_ = 0;
  uint32_t firmware_ = 0;  // The major version times 256, plus the minor.
  Mode mode_;
};

}  // namespace whimbrel::rplidar
