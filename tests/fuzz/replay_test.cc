// The fuzz targets as ordinary tests: their seeds, their past findings, and seeded mutations of both.

#include "fuzz/target.h"
#include "whimbrel/core/random.h"

namespace whimbrel::fuzz {
namespace {

constexpr int kMutants = 400;

const std::vector<std::string> kAwkwardWords = {"nan",   "inf",         "-1",   "0",    "1e39",
                                                "1e999", "99999999999", "null", "\"",   "[",
                                                "{",     "\n",          "\r",   "\xFF", {'\0'}};

void mutate(std::string& input, Random& random) {
  const auto place = [&] { return static_cast<size_t>(random.integer(0, static_cast<int>(input.size()))); };
  const size_t at = place();
  const size_t length = random.integer(0, 8);
  switch (random.integer(0, 4)) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(random.bits()));
      break;
    case 1:
      input.replace(at, length / 2, random.pick(kAwkwardWords));
      break;
    case 2:
      input.insert(at, input.substr(place(), 4 * length));
      break;
    case 3:
      input.erase(at, length);
      break;
    default:
      input.resize(at);
  }
}

class Parser : public testing::TestWithParam<std::string> {
 protected:
  const std::vector<Target> targets_ = all_targets();
  const Target& target_ = *std::ranges::find(targets_, GetParam(), &Target::name);
};

TEST_P(Parser, TakesItsSeedsAndKeepsItsPromisesWhateverIsDoneToThem) {
  for (const std::string& seed : target_.seeds) EXPECT_TRUE(target_.run(seed)) << seed;
  for (const std::string& finding : target_.findings) EXPECT_NO_THROW(target_.run(finding)) << finding;
  for (int i = 0; i < kMutants; ++i) {
    Random random(1, target_.name, i);
    std::string input = random.pick(target_.seeds);
    for (int changes = random.integer(1, 3); changes > 0; --changes) mutate(input, random);
    ASSERT_NO_THROW(target_.run(input)) << testing::PrintToString(input);
  }
}

std::vector<std::string> target_names() {
  const std::vector<Target> targets = all_targets();
  std::vector<std::string> names(targets.size());
  std::ranges::transform(targets, names.begin(), &Target::name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Parser, testing::ValuesIn(target_names()),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace whimbrel::fuzz
