#include "whimbrel/link/lidar/serial_line.h"

#include <asm/termbits.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>

#include "whimbrel/core/error.h"

namespace whimbrel::rplidar {

SerialLine::SerialLine(std::string device)
    : device_(std::move(device)),
      descriptor_(open(device_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    throw InputError("cannot open the lidar's port {}: {}; {}", device_,
                     std::generic_category().message(errno),
                     errno == EACCES ? "join the group that owns it" : "look under /dev/serial/by-id");
  }
  const bool serial = isatty(descriptor_) != 0;
  if (serial && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  close(descriptor_);
  throw InputError("{} is {}", device_, serial ? "in use by another program" : "not a serial port");
}

SerialLine::~SerialLine() { close(descriptor_); }

void SerialLine::set_baud(int baud) const {
  termios2 settings{.c_cflag = BOTHER | CS8 | CLOCAL | CREAD | HUPCL};
  settings.c_cc[VMIN] = 1;
  settings.c_ispeed = settings.c_ospeed = baud;
  if (ioctl(descriptor_, TCSETSF2, &settings) != 0)
    throw JobError("cannot set {} to {} baud: {}", device_, baud, std::generic_category().message(errno));
}

void SerialLine::set_dtr(bool high) const {
  const int line = TIOCM_DTR;
  ioctl(descriptor_, high ? TIOCMBIS : TIOCMBIC, &line);
}

void SerialLine::write(const Bytes& bytes) const {
  std::ignore = ::write(descriptor_, bytes.data(), bytes.size());
}

Bytes SerialLine::read(double timeout_s) const {
  pollfd request{descriptor_, POLLIN, 0};
  if (poll(&request, 1, static_cast<int>(1e3 * timeout_s)) <= 0) return {};
  Bytes bytes(4096);
  const ssize_t size = ::read(descriptor_, bytes.data(), bytes.size());
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return {};
  if (size <= 0) throw JobError("the lidar on {} was unplugged", device_);
  bytes.resize(size);
  return bytes;
}

}  // namespace whimbrel::rplidar
