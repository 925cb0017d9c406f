#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/files.h"

namespace whimbrel::fuzz {

struct Target {
  std::string name;

  // Gives any bytes to a parser, and returns whether it made something of them. Throws if it misbehaved.
  bool (*run)(const std::string& input);

  std::vector<std::string> seeds;     // Good inputs, from which mutation starts.
  std::vector<std::string> findings;  // Inputs on which the parser has once misbehaved.
};

std::vector<Target> label_targets();
std::vector<Target> packet_targets();
std::vector<Target> text_targets();

inline std::vector<Target> all_targets() {
  std::vector<Target> targets;
  for (const auto group : {label_targets, packet_targets, text_targets})
    std::ranges::move(group(), std::back_inserter(targets));
  return targets;
}

inline void require(bool holds, const std::string& promise) {
  if (!holds) throw std::logic_error("broken promise: " + promise);
}

// What `read` gives, or nothing if it refuses. A refusal is an InputError that names the place.
template <class Read>
auto unless_refused(const std::string& place, Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError& error) {
    require(std::string_view(error.what()).find(place) != std::string_view::npos,
            std::string("a refusal names its file: ") + error.what());
    return std::nullopt;
  }
}

// ASCII that has no control characters but tabs and line feeds.
inline bool is_plain(const std::string& text) {
  return std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; });
}

// Plain text with a byte order mark and CRLF.
inline std::string saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  return saved;
}

}  // namespace whimbrel::fuzz
