#pragma once

#include <string>

#include "whimbrel/link/lidar/protocol.h"

namespace whimbrel::rplidar {

// A raw serial port at any baud rate; the S1's 256000 is none of those that termios and Asio know.
class SerialLine {
 public:
  // Throws InputError if it is no serial port that we may have to ourselves.
  explicit SerialLine(std::string device);
  SerialLine(const SerialLine&) = delete;
  SerialLine& operator=(const SerialLine&) = delete;
  ~SerialLine();

  // This also drops what has been received.
  void set_baud(int baud) const;

  // A port without modem lines ignores it.
  void set_dtr(bool high) const;

  // Bytes that cannot be sent are lost, which shows as a missing answer.
  void write(const Bytes& bytes) const;

  // Empty if nothing comes in time. Throws JobError if the device is gone.
  Bytes read(double timeout_s) const;

 private:
  std::string device_;
  int descriptor_;
};

}  // namespace whimbrel::rplidar
