#pragma once

// Long lists between two processes of one build. CBOR, unlike JSON, takes file names that are not UTF-8. Each
// item is a document of its own, since one for the whole list would take several times the list's memory.

#include <istream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace whimbrel {

inline void append_cbor(const nlohmann::json& value, std::string& bytes) {
  nlohmann::json::to_cbor(value, bytes);
}
inline nlohmann::json next_cbor(std::istream& bytes) { return nlohmann::json::from_cbor(bytes, false); }

template <class Item>
void append_list(const std::vector<Item>& items, std::string& bytes) {
  append_cbor(items.size(), bytes);
  for (const Item& item : items) append_cbor(item, bytes);
}

template <class Item>
void read_list(std::istream& bytes, std::vector<Item>& items) {
  items.resize(next_cbor(bytes).get<size_t>());
  for (Item& item : items) next_cbor(bytes).get_to(item);
}

}  // namespace whimbrel
