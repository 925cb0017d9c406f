#pragma once

// Long lists between two processes of one build. CBOR, unlike JSON, takes file names that are not UTF-8. Each
// item is a document of its own, since one for the whole list would take several times the list's memory.

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "whimbrel/core/files.h"

namespace whimbrel {

inline void append_cbor(const nlohmann::json& value, std::string& bytes) {
  nlohmann::json::to_cbor(value, bytes);
}
inline nlohmann::json next_cbor(std::istream& bytes) { return nlohmann::json::from_cbor(bytes, false); }

// The set, whose own JSON leaves out the members that `lists` point to, and then those.
template <class Set, class... Lists>
void write_with_lists(const fs::path& file, const Set& set, Lists... lists) {
  std::string bytes;
  append_cbor(set, bytes);
  for (const auto* items : {&(set.*lists)...}) {
    append_cbor(items->size(), bytes);
    for (const auto& item : *items) append_cbor(item, bytes);
  }
  write_file(file, bytes, false);
}

template <class Set, class... Lists>
Set read_with_lists(const fs::path& file, Lists... lists) {
  std::istringstream bytes(read_file(file));
  Set set = next_cbor(bytes);
  for (auto* items : {&(set.*lists)...}) {
    items->resize(next_cbor(bytes).get<size_t>());
    for (auto& item : *items) next_cbor(bytes).get_to(item);
  }
  return set;
}

}  // namespace whimbrel
