#include "whimbrel/link/mavlink/address.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/link/mavlink/wire.h"

namespace whimbrel::mavlink {
namespace {

std::optional<int> whole_number(std::string_view text, int low, int high) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) return {};
  return value;
}

void read_option(const std::string& url, const std::string& option, Address& address) {
  const size_t equals = option.find('=');
  const std::string name = lower_case(option.substr(0, equals));
  const std::string value = equals == std::string::npos ? "" : option.substr(equals + 1);
  if (name == "system") {
    address.system = whole_number(value, 1, 255);
    if (!address.system) throw InputError("{}: system must be a number from 1 to 255", url);
  } else if (name == "key") {
    if (value.empty()) throw InputError("{}: name the file that holds the signing key, as in key=FILE", url);
    address.key = read_signing_key(value);
  } else {
    throw InputError("{}: there is no option '{}'; {}", url, name, suggest(name, {"system", "key"}));
  }
}

}  // namespace

Address Address::parse(const std::string& url, const std::vector<std::string>& schemes) {
  const std::string text = trimmed(url);
  const std::string link = text.substr(0, text.find('?'));
  const size_t slashes = link.find("://");
  Address address{.scheme = lower_case(link.substr(0, slashes))};
  if (slashes == std::string::npos || std::ranges::count(schemes, address.scheme) == 0) {
    throw InputError(
        "{} is not a MAVLink address; write udp://HOST:PORT, udpout://HOST:PORT, tcp://HOST:PORT "
        "or serial://DEVICE:BAUD",
        url);
  }
  const std::string rest = link.substr(slashes + 3);
  const size_t colon = rest.rfind(':');
  const bool serial = address.scheme == "serial";
  const auto number = whole_number(rest.substr(colon + 1), 1, serial ? 12'000'000 : 65535);
  if (colon != std::string::npos) address.place = rest.substr(0, colon);
  if (serial && (!number || address.place.empty())) {
    throw InputError("{}: give the device and its baud rate, as in serial:///dev/ttyACM0:115200", url);
  }
  if (!number) {
    throw InputError("{}: give a port from 1 to 65535, as in {}://127.0.0.1:14550", url, address.scheme);
  }
  address.number = *number;
  if (address.place.empty()) address.place = "127.0.0.1";
  if (link.size() < text.size()) {
    for (const auto option : std::string_view(text).substr(link.size() + 1) | std::views::split('&')) {
      read_option(url, std::string(option.begin(), option.end()), address);
    }
  }
  return address;
}

std::unique_ptr<Port> Address::open() const {
  if (scheme == "udp") return listen_udp(place, number);
  if (scheme == "udpout") return connect_udp(place, number);
  if (scheme == "tcp") return connect_tcp(place, number);
  return open_serial(place, number);
}

SigningKey read_signing_key(const fs::path& file) {
  const std::string text = trimmed(read_text(file));
  if (text.empty() || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
    throw InputError("{}: a key file holds one line: 64 hexadecimal digits or a passphrase", file.string());
  }
  SigningKey key{};
  if (text.size() == 64 && text.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos) {
    for (size_t i = 0; i < key.size(); ++i) key[i] = std::stoi(text.substr(2 * i, 2), nullptr, 16);
    return key;
  }
  // MAVLink's hash returns only six bytes, but leaves the whole digest in its state.
  mavlink_sha256_ctx hash;
  mavlink_sha256_init(&hash);
  mavlink_sha256_update(&hash, text.data(), text.size());
  mavlink_sha256_final_48(&hash, key.data());
  for (size_t i = 0; i < key.size(); ++i) key[i] = hash.counter[i / 4] >> (24 - 8 * (i % 4));
  return key;
}

}  // namespace whimbrel::mavlink
