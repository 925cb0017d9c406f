#pragma once

#include "whimbrel/learn/network.h"
#include "whimbrel/learn/tally.h"
#include "whimbrel/learn/trainer_link.h"

namespace whimbrel {

// The other ranks' trainers. All must make the same calls in the same order.
class Peers {
 public:
  Peers(Seat seat, Channel parent) : seat_(seat), parent_(parent) {}

  const Seat& seat() const { return seat_; }
  bool leads() const { return seat_.rank == 0; }
  bool are_none() const { return seat_.ranks == 1; }

  bool all_have(const std::string& bytes) const;

  // This rank's part of a run of shards: the first, and one past the last.
  std::pair<size_t, size_t> share_of(size_t shards) const;

  // All ranks' tallies, added in the order of their shards.
  LossTally total(const std::vector<LossTally>& own) const;

  // Likewise all ranks' gradients, for the leader alone.
  Weights sum(const std::vector<Weights>& own, size_t length) const;

  void take_leaders(Weights& weights) const;

 private:
  Seat seat_;
  Channel parent_;
};

}  // namespace whimbrel
