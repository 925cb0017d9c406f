#include "whimbrel/learn/trainer/peers.h"

#include <cstring>
#include <nlohmann/json.hpp>

namespace whimbrel {

bool Peers::all_have(const std::string& bytes) const {
  parent_.send(Errand::kGather);
  parent_.send_array(bytes);
  bool agree = true;
  for (int rank = 0; rank < seat_.ranks; ++rank) agree &= parent_.receive_text() == bytes;
  return agree;
}

std::pair<size_t, size_t> Peers::share_of(size_t shards) const {
  return {shards * seat_.rank / seat_.ranks, shards * (seat_.rank + 1) / seat_.ranks};
}

LossTally Peers::total(const std::vector<LossTally>& own) const {
  LossTally total;
  if (are_none()) {
    for (const LossTally& tally : own) total += tally;
    return total;
  }
  parent_.send(Errand::kGather);
  parent_.send_array(nlohmann::json::to_cbor(own));
  for (int rank = 0; rank < seat_.ranks; ++rank) {
    for (const LossTally tally : nlohmann::json::from_cbor(parent_.receive_text())) total += tally;
  }
  return total;
}

Weights Peers::sum(const std::vector<Weights>& own, size_t length) const {
  parent_.send(Errand::kSum);
  parent_.send(own.size());
  for (const Weights& gradient : own) parent_.send_array(gradient);
  parent_.send(length);
  Weights total;
  parent_.receive_array(total);
  return total;
}

void Peers::take_leaders(Weights& weights) const {
  parent_.send(Errand::kBroadcast);
  parent_.send_array(std::as_bytes(std::span(weights).first(leads() ? weights.size() : 0)));
  if (leads()) return;
  const std::string bytes = parent_.receive_text();
  std::memcpy(weights.data(), bytes.data(), bytes.size());
}

}  // namespace whimbrel
