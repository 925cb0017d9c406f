#include "whimbrel/core/config.h"

#include <gmock/gmock.h>

#include "support/files.h"
#include "whimbrel/core/foreign_config.h"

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

TEST(Config, WhatWasPastedFromAPageGivesTheSameValues) {
  const TemporaryFolder folder;
  const std::string clean = Config::parse("a:\n  b: 2\n  c: [x y, z]\n", "").dump();
  for (const char* pasted : {"a:\r  b: 2\r  c: [x y, z]", "a:\n\u00A0\u00A0b:\u00A02\n  c: [“x y”, ‘z’]",
                             "---\na: {b: 2, c: [x y, z],}\n---\n"})
    EXPECT_EQ(Config::load(folder.write("a.yaml", pasted)).dump(), clean) << pasted;
}

TEST(Config, NothingThatWasTypedIsSilentlyDropped) {
  for (const auto& [typed, cause] : {std::pair("{rate:5}", "space after the colon"),
                                     {"{rate: 0,5}", "a comma splits"},
                                     {"raet:", "r.yaml:1: raet: unknown key"},
                                     {"rate:", "has no value"},
                                     {"rate:\nrate: 1", "given twice"},
                                     {"rate: 1\n---\nrate: 2", "r.yaml:3: a second document"},
                                     {" rate: 1\nother: 2", "r.yaml:2"},
                                     {"{rate: 1}, {rate: 2}", "stray comma"}}) {
    EXPECT_THAT(input_error_of([&] {
                  const Config config = Config::parse(typed, "r.yaml");
                  config.allow_keys({"rate"});
                  double rate = 0;
                  config.read("rate", rate, 0, 10);
                }),
                HasSubstr(cause));
  }
}

TEST(Config, AnEmptySectionChangesNothingAndMergeKeysInherit) {
  const Config base = Config::parse("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", "");
  const Config changed = base.changed_by(Config::parse("b:\n  # y: 4", ""));
  EXPECT_EQ(changed["b"].dump(), "y: 3\nx: 1\n");
  EXPECT_THAT(input_error_of([] { Config::parse("a: &a [*a]", "r.yaml"); }),
              HasSubstr("inside what it stands for"));
}

TEST(Config, AnotherToolsFileMayHaveOtherKeysButNoSlips) {
  const TemporaryFolder folder;
  const auto load = [&](const char* text) {
    return load_foreign_config(folder.write("a.yaml", text), {"names", "test"});
  };
  EXPECT_TRUE(load("format: 9\ntask: detect\nname: mine\nnames: [a]")["names"]);
  for (const char* slip : {"name: [a]", "naems: [a]", "namess: [a]", "mames: [a]"})
    EXPECT_THAT(input_error_of([&] { load(slip); }), HasSubstr("did you mean 'names'"));
}

}  // namespace
}  // namespace whimbrel
