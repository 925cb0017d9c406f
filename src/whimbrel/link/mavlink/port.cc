#include "whimbrel/link/mavlink/port.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <asio/connect.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>
#include <asio/serial_port.hpp>
#include <atomic>
#include <cmath>

#include "whimbrel/core/error.h"

namespace whimbrel::mavlink {
namespace {

using asio::ip::tcp;
using asio::ip::udp;

class AsioPort : public Port {
 public:
  bool wait(double timeout_s) override {
    pollfd request{closed_ ? -1 : descriptor_, POLLIN, 0};
    return ::poll(&request, 1, static_cast<int>(std::ceil(timeout_s * 1e3))) > 0;
  }
  bool closed() const override { return closed_; }

 protected:
  asio::io_context context_;
  std::array<char, 65536> buffer_;
  int descriptor_ = -1;
  std::atomic<bool> closed_ = false;
};

class UdpPort : public AsioPort {
 public:
  UdpPort(const std::string& host, int port, bool listen) : kept_(!listen) {
    const udp::endpoint address =
        *udp::resolver(context_).resolve(udp::v4(), host, std::to_string(port)).begin();
    socket_.open(udp::v4());
    if (listen) {
      socket_.bind(address);
    } else {
      socket_.connect(peer_ = address);
    }
    socket_.non_blocking(true);
    descriptor_ = socket_.native_handle();
  }

  std::string_view read() override {
    asio::error_code error;
    udp::endpoint sender;
    const size_t size = socket_.receive_from(asio::buffer(buffer_), sender, 0, error);
    if (error) return {};
    sender_ = sender;
    if (!kept_) peer_ = sender;
    return {buffer_.data(), size};
  }

  void write(std::string_view bytes) override {
    asio::error_code lost;
    if (peer_.port() != 0) socket_.send_to(asio::buffer(bytes), peer_, 0, lost);
  }

  void keep_sender() override {
    peer_ = sender_;
    kept_ = true;
  }

  int local_port() const override { return socket_.local_endpoint().port(); }

 private:
  udp::socket socket_{context_};
  udp::endpoint sender_;
  udp::endpoint peer_;
  bool kept_;
};

class TcpPort : public AsioPort {
 public:
  TcpPort(const std::string& host, int port, bool listen) {
    const auto addresses = tcp::resolver(context_).resolve(tcp::v4(), host, std::to_string(port));
    if (listen) {
      acceptor_ = tcp::acceptor(context_, *addresses.begin());
      acceptor_.non_blocking(true);
      descriptor_ = acceptor_.native_handle();
      return;
    }
    asio::error_code outcome = asio::error::timed_out;
    asio::async_connect(socket_, addresses,
                        [&](asio::error_code error, const tcp::endpoint&) { outcome = error; });
    context_.run_for(std::chrono::seconds(4));
    if (outcome) throw std::system_error(outcome);
    start();
  }

  std::string_view read() override {
    asio::error_code error;
    if (!socket_.is_open()) {
      socket_ = acceptor_.accept(error);
      if (error) return {};
      start();
    }
    const size_t size = socket_.read_some(asio::buffer(buffer_), error);
    if (error && error != asio::error::would_block) closed_ = true;
    return {buffer_.data(), size};
  }

  void write(std::string_view bytes) override {
    asio::error_code lost;
    socket_.write_some(asio::buffer(bytes), lost);
  }

  int local_port() const override {
    return (acceptor_.is_open() ? acceptor_.local_endpoint() : socket_.local_endpoint()).port();
  }

 private:
  void start() {
    socket_.set_option(tcp::no_delay(true));
    socket_.non_blocking(true);
    descriptor_ = socket_.native_handle();
  }

  tcp::acceptor acceptor_{context_};
  tcp::socket socket_{context_};
};

// Asio's own reads and writes of a serial port always wait, so these use its descriptor.
class SerialPort : public AsioPort {
 public:
  SerialPort(const std::string& device, int baud) : line_(context_, device) {
    line_.set_option(asio::serial_port::baud_rate(baud));
    line_.set_option(asio::serial_port::flow_control(asio::serial_port::flow_control::none));
    line_.set_option(asio::serial_port::stop_bits(asio::serial_port::stop_bits::one));
    descriptor_ = line_.native_handle();
    ::tcflush(descriptor_, TCIFLUSH);  // Whatever has piled up is stale.
  }

  std::string_view read() override {
    pollfd request{descriptor_, POLLIN, 0};
    if (::poll(&request, 1, 0) <= 0) return {};
    const ssize_t size = ::read(descriptor_, buffer_.data(), buffer_.size());
    if (size > 0) return {buffer_.data(), static_cast<size_t>(size)};
    if (size == 0 || errno != EAGAIN) closed_ = true;
    return {};
  }

  void write(std::string_view bytes) override {
    std::ignore = ::write(descriptor_, bytes.data(), bytes.size());
  }

 private:
  asio::serial_port line_;
};

template <class Kind, class... Options>
std::unique_ptr<Port> open(const char* action, const std::string& where, int number, Options... options) {
  try {
    return std::make_unique<Kind>(where, number, options...);
  } catch (const std::system_error& error) {
    throw JobError("cannot {} {}:{}: {}", action, where, number, error.code().message());
  }
}

}  // namespace

std::unique_ptr<Port> listen_udp(const std::string& host, int port) {
  return open<UdpPort>("listen on UDP", host, port, true);
}

std::unique_ptr<Port> connect_udp(const std::string& host, int port) {
  return open<UdpPort>("send to UDP", host, port, false);
}

std::unique_ptr<Port> listen_tcp(const std::string& host, int port) {
  return open<TcpPort>("listen on TCP", host, port, true);
}

std::unique_ptr<Port> connect_tcp(const std::string& host, int port) {
  return open<TcpPort>("connect to TCP", host, port, false);
}

std::unique_ptr<Port> open_serial(const std::string& device, int baud) {
  return open<SerialPort>("open the serial port", device, baud);
}

}  // namespace whimbrel::mavlink
