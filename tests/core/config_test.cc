#include "whimbrel/core/config.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace whimbrel {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Config, ReadsAFileSavedOnWindows) {
  const TemporaryFolder folder;
  const Config config =
      Config::load(folder.write("a.yaml", "\xEF\xBB\xBF\r\nSpeed:  2.5 \r\n\r\nLaw: MAP\r\nflip: Yes\r\n"));
  EXPECT_EQ(config["speed"].number(), 2.5);
  EXPECT_EQ(config["law"].choice({"map", "classes"}), "map");
  EXPECT_TRUE(config["flip"].boolean());
}

TEST(Config, AnUnknownKeyNamesItsLineAndTheNearestKey) {
  const Config config = Config::parse("a: 1\nfly:\n  clearence_m: 2\n", "r.yaml");
  EXPECT_THAT(input_error_of([&] { config["fly"].allow_keys({"law", "clearance_m"}); }),
              AllOf(HasSubstr("r.yaml:3"), HasSubstr("fly.clearence_m"), HasSubstr("'clearance_m'")));
}

TEST(Config, RefusesWhatIsNotAPlainFiniteNumberInRange) {
  for (const char* typed : {"1,5", "nan", ".inf", "inf", "3 m", "11", "[1]", "''"}) {
    const Config config = Config::parse(std::string("x: ") + typed, "r.yaml");
    EXPECT_THAT(input_error_of([&] { config["x"].number(0, 10); }), HasSubstr("r.yaml:1: x")) << typed;
  }
}

TEST(Config, RefusesARepeatedKey) {
  EXPECT_THAT(input_error_of([] { Config::parse("a: 1\nA: 2\n", "r.yaml"); }),
              HasSubstr("r.yaml:2: 'a' is given twice"));
}

TEST(Config, ExtendsMergesMapsAndKeepsEachValuesOwnFile) {
  const TemporaryFolder folder;
  folder.write("base.yaml", "format: 1\ntrain:\n  epochs: 5\n  rate: oops\nlist: [1, 2]\n");
  const Config config =
      Config::load(folder.write("mine.yaml", "extends: base.yaml\ntrain: {epochs: 7}\nlist: [3]\n"));
  EXPECT_EQ(config["train"]["epochs"].integer(), 7);
  EXPECT_EQ(config["list"].numbers(1), std::vector<double>{3});
  EXPECT_THAT(input_error_of([&] { config["train"]["rate"].number(); }), HasSubstr("base.yaml:4"));
  EXPECT_EQ(Config::parse(config.dump(), "copy").dump(), config.dump());
}

TEST(Config, RefusesCirclesNewerFormatsAndAliasBombs) {
  const TemporaryFolder folder;
  EXPECT_THAT(input_error_of([&] { Config::load(folder.write("a.yaml", "extends: a.yaml")); }),
              HasSubstr("circle"));
  EXPECT_THAT(input_error_of([&] { Config::load(folder.write("b.yaml", "format: 2")); }),
              HasSubstr("upgrade"));
  std::string bomb = "k0: &k0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", i, i - 1);
  EXPECT_THAT(input_error_of([&] { Config::parse(bomb, "c.yaml"); }), HasSubstr("alias"));
}

TEST(Files, AFailedWriteLeavesTheOldFileAndNoLitter) {
  const TemporaryFolder folder;
  folder.write("taken/inside", "old");
  EXPECT_THROW(write_file(folder.path() / "taken", "new"), JobError);
  EXPECT_EQ(read_file(folder.path() / "taken/inside"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace whimbrel
