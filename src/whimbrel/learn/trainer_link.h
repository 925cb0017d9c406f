#pragma once

// How `whimbrel` and its trainer talk. Only `whimbrel` is a rank, so it carries the trainer's messages to the
// other ranks' trainers.

#include <span>
#include <string>
#include <vector>

#include "whimbrel/learn/training_job.h"

namespace whimbrel {

inline constexpr int kTrainerRefused =
    2;  // Its exit status for bad input. The message is its standard output.

// What a trainer may ask for. Each is the function of that name in cluster/ranks.h.
enum class Errand : char { kBroadcast, kGather, kSum };

// Where a trainer stands among the ranks.
struct Seat {
  int rank = 0;
  int ranks = 1;
  int place_on_machine = 0;
  int threads = 1;
};

// A job with no `data` only asks whether its device can be used.
std::string to_bytes(const TrainingJob& job);
TrainingJob job_from(const std::string& bytes);

// Values and arrays over a socket that it does not own. Both ends are of one build on one machine.
class Channel {
 public:
  struct Closed : std::exception {};

  explicit Channel(int socket) : socket_(socket) {}

  template <class Value>
  void send(const Value& value) const {
    write(std::as_bytes(std::span(&value, 1)));
  }

  template <class Value>
  Value receive() const {
    Value value{};
    read(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  template <class Array>
  void send_array(const Array& array) const {
    send(array.size());
    write(std::as_bytes(std::span(array)));
  }

  template <class Array>
  void receive_array(Array& array) const {
    array.resize(receive<size_t>());
    read(std::as_writable_bytes(std::span(array)));
  }

  std::string receive_text() const;

 private:
  // These throw Closed if the other end has gone.
  void write(std::span<const std::byte> bytes) const;
  void read(std::span<std::byte> bytes) const;

  int socket_;
};

}  // namespace whimbrel
