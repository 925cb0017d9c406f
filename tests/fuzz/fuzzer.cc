// fuzzer                          lists the targets
// fuzzer [OPTIONS] FOLDER/TARGET  fuzzes one, and keeps its corpus in that folder
// fuzzer FOLDER/TARGET-crash-ID   replays an input that libFuzzer has saved

#include "fuzz/target.h"

namespace {

bool (*run_target)(const std::string&) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  using namespace whimbrel;
  const fs::path last = (*arguments)[*count - 1];
  const std::string name = last.filename();
  const std::vector<fuzz::Target> targets = fuzz::all_targets();
  const auto target = std::ranges::find(targets, name.substr(0, name.find('-')), &fuzz::Target::name);
  if (target == targets.end()) {
    for (const fuzz::Target& known : targets) fmt::println("{}", known.name);
    std::exit(*count == 1 ? 0 : 2);
  }
  run_target = target->run;
  for (size_t i = 0; name == target->name && i < target->seeds.size(); ++i)
    write_file(last / fmt::format("seed{}", i), target->seeds[i], false);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) try {
  run_target(std::string(bytes, size));
  return 0;
} catch (const std::exception& error) {
  fmt::println("{}", error.what());  // Standard error is closed, to silence the parsers' warnings.
  std::fflush(stdout);
  std::abort();
}
