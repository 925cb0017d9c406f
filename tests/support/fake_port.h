#pragma once

#include <deque>

#include "whimbrel/link/mavlink/port.h"

namespace whimbrel::mavlink {

class FakePort : public Port {
 public:
  bool wait(double /*timeout_s*/) override { return !incoming.empty(); }
  std::string_view read() override {
    if (incoming.empty()) return {};
    current_ = incoming.front();
    incoming.pop_front();
    return current_;
  }
  void write(std::string_view bytes) override { outgoing += bytes; }

  std::deque<std::string> incoming;
  std::string outgoing;

 private:
  std::string current_;
};

}  // namespace whimbrel::mavlink
