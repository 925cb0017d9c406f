#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "whimbrel/core/files.h"
#include "whimbrel/link/mavlink/port.h"

namespace whimbrel::mavlink {

using SigningKey = std::array<uint8_t, 32>;

inline const std::vector<std::string> kSchemes = {"udp", "udpout", "tcp", "serial"};

// udp://[HOST]:PORT (we listen), udpout://HOST:PORT, tcp://[HOST]:PORT or serial://DEVICE:BAUD, then
// optionally ?system=ID&key=FILE. HOST is loopback if it is left out.
struct Address {
  std::string scheme;
  std::string place;  // The host or device.
  int number = 0;     // The port or baud rate.
  std::optional<int> system;
  std::optional<SigningKey> key;

  // Throws InputError. Other schemes are read as a host and a port, and cannot be opened.
  static Address parse(const std::string& url, const std::vector<std::string>& schemes = kSchemes);
  std::unique_ptr<Port> open() const;
  bool slow() const { return scheme == "serial" && number < 230400; }
};

// The file holds one line: 64 hexadecimal digits, or a passphrase, whose SHA-256 is then the key.
SigningKey read_signing_key(const fs::path& file);

}  // namespace whimbrel::mavlink
