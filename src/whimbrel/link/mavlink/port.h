#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace whimbrel::mavlink {

// A socket or serial line. Only `wait` blocks, and only `wait` may run beside the other methods.
class Port {
 public:
  Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;

  // Returns early, and true, if there is something to read.
  virtual bool wait(double timeout_s) = 0;

  // One datagram, or the bytes that have come; empty if none have. Valid until the next call.
  virtual std::string_view read() = 0;

  // Bytes that cannot go out now are dropped: a late command is worse than a lost one.
  virtual void write(std::string_view bytes) = 0;

  // A listening UDP port answers whoever spoke last. After this call, it answers the present speaker.
  virtual void keep_sender() {}

  // The other end has closed the connection, or the device is gone.
  virtual bool closed() const { return false; }

  virtual int local_port() const { return 0; }
};

// These throw JobError with the system's reason. To listen on port 0 takes any free port.
std::unique_ptr<Port> listen_udp(const std::string& host, int port);
std::unique_ptr<Port> connect_udp(const std::string& host, int port);
std::unique_ptr<Port> listen_tcp(const std::string& host, int port);  // Serves the first to connect.
std::unique_ptr<Port> connect_tcp(const std::string& host, int port);
std::unique_ptr<Port> open_serial(const std::string& device, int baud);

}  // namespace whimbrel::mavlink
