#include "whimbrel/infer/model_file.h"

#include <cstring>
#include <stdexcept>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr uintmax_t kMostBytes = 1'000'000'000;

// The numbers of the fields in onnx.proto. An onboard build has no ONNX library to read them with.
enum ModelField { kGraph = 7, kMetadata = 14 };
enum GraphField { kInitializer = 5 };
enum TensorField { kDataType = 2, kFloatData = 4, kName = 8, kRawData = 9 };
enum EntryField { kKey = 1, kValue = 2 };
constexpr uint64_t kFloat = 1;

struct Field {
  uint64_t number = 0;
  uint64_t integer = 0;
  std::string_view bytes;
};

std::string_view take(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) throw std::out_of_range("it ends in the middle of a field");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

uint64_t take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(take(rest, 1).front());
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  throw std::out_of_range("a number in it is too long");
}

// Protocol buffers' wire format.
Field take_field(std::string_view& rest) {
  const uint64_t key = take_varint(rest);
  switch (key & 7) {
    case 0:
      return {.number = key >> 3, .integer = take_varint(rest)};
    case 1:
      return {.number = key >> 3, .bytes = take(rest, 8)};
    case 2:
      return {.number = key >> 3, .bytes = take(rest, take_varint(rest))};
    case 5:
      return {.number = key >> 3, .bytes = take(rest, 4)};
    default:
      throw std::out_of_range("it is no protocol buffer");
  }
}

Field last_field(std::string_view message, uint64_t number) {
  Field found;
  while (!message.empty()) {
    if (const Field field = take_field(message); field.number == number) found = field;
  }
  return found;
}

bool are_finite(std::string_view floats) {
  constexpr uint32_t kExponent = 0x7F800000;
  bool finite = true;
  for (size_t at = 0; at + sizeof(float) <= floats.size(); at += sizeof(float)) {
    uint32_t bits = 0;
    std::memcpy(&bits, &floats[at], sizeof(bits));
    finite &= (bits & kExponent) != kExponent;
  }
  return finite;
}

void check_weights(std::string_view graph, const fs::path& path) {
  while (!graph.empty()) {
    const auto [number, integer, tensor] = take_field(graph);
    if (number != kInitializer || last_field(tensor, kDataType).integer != kFloat) continue;
    if (!are_finite(last_field(tensor, kRawData).bytes) ||
        !are_finite(last_field(tensor, kFloatData).bytes)) {
      throw InputError("{}: its weights {:?} hold NaN or infinity; copy or train it again", path.string(),
                       last_field(tensor, kName).bytes);
    }
  }
}

}  // namespace

ModelFile ModelFile::read(const fs::path& path) {
  std::error_code unknown;
  if (const uintmax_t size = fs::file_size(path, unknown); !unknown && size > kMostBytes)
    throw InputError("{} is over 1 GB, the limit for a model; check that it is the right file",
                     path.string());
  ModelFile file{read_file(path)};
  try {
    if (last_field(file.bytes, kGraph).bytes.empty()) refuse_damaged_model(path, "it has no graph");
    for (std::string_view rest = file.bytes; !rest.empty();) {
      const Field field = take_field(rest);
      if (field.number == kMetadata)
        file.metadata[std::string(last_field(field.bytes, kKey).bytes)] =
            last_field(field.bytes, kValue).bytes;
    }
    // Another program's graph may use infinity as a bound.
    if (file.is_ours()) check_weights(last_field(file.bytes, kGraph).bytes, path);
  } catch (const std::out_of_range& error) {
    refuse_damaged_model(path, error.what());
  }
  return file;
}

void refuse_damaged_model(const fs::path& path, const std::string& detail) {
  throw InputError("{} is cut short, damaged or not an ONNX model; copy it again ({})", path.string(),
                   detail);
}

}  // namespace whimbrel
