#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "support/files.h"
#include "whimbrel/core/csv.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

class Files : public testing::Test {
 protected:
  ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  std::vector<double> cells(const std::string& csv) const {
    std::vector<double> all;
    for (const CsvRow& row : read_csv_numbers(folder.write("a.csv", csv), {"x", "y"}, "add it"))
      all.insert(all.end(), row.values.begin(), row.values.end());
    return all;
  }

  TemporaryFolder folder;
};

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNoLitter) {
  folder.write("taken/inside", "old");
  EXPECT_THROW(write_file(folder.path() / "taken", "new"), JobError);
  EXPECT_EQ(read_file(folder.path() / "taken/inside"), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, WhatAKilledWriterLeftIsClearedByTheNext) {
  folder.write(".a.partial", "the first half of something longer");
  EXPECT_EQ(read_file(folder.write("a", "new")), "new");
  EXPECT_EQ(entries(), 1);
  EXPECT_EQ(read_file(folder.write(std::string(255, 'n'), "long name")), "long name");
}

TEST_F(Files, WritersOfOneFileNeverMixTheirBytes) {
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([this, letter] {
      for (int i = 0; i < 100; ++i) {
        const std::string seen = read_file(folder.write("shared", std::string(1000UL * letter, letter)));
        ASSERT_FALSE(seen.empty());
        ASSERT_TRUE(seen == std::string(1000UL * seen.front(), seen.front()));
      }
    });
  }
  writers.clear();
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, AResultThatCannotBeWrittenIsRefusedBeforeTheWork) {
  const fs::path file = folder.write("a", "");
  EXPECT_THAT(input_error_of([&] { refuse_overwrite(file / "b/c", true); }), HasSubstr("Not a directory"));
  EXPECT_THAT(input_error_of([&] { refuse_overwrite(folder.path(), true); }), HasSubstr("is a folder"));
  EXPECT_NO_THROW(refuse_overwrite(folder.path() / "new/folders/c", false));
}

TEST_F(Files, DevicesAndHugeFilesAreRefusedUnread) {
  EXPECT_THAT(input_error_of([] { read_file("/dev/zero"); }), HasSubstr("is a device"));
  fs::resize_file(folder.write("sparse", ""), 3'000'000'000);
  EXPECT_THAT(input_error_of([&] { read_file(folder.path() / "sparse"); }), HasSubstr("2 GB"));
}

TEST_F(Files, TextIsTheSameHoweverItWasSaved) {
  for (const std::string& saved :
       {"\xEF\xBB\xBFé\r\n\r\nz"s, "é\r\rz"s, "\xFF\xFE\xE9\0\r\0\n\0\n\0z\0"s, "\xFE\xFF\0\xE9\0\n\0\n\0z"s})
    EXPECT_EQ(read_text(folder.write("a.txt", saved)), "é\n\nz");
  EXPECT_THAT(input_error_of([&] { read_text(folder.write("a.txt", "z\0"s)); }), HasSubstr("not plain text"));
}

TEST(Text, OddBytesAreSpeltOut) {
  EXPECT_EQ(as_utf8("é€😀\x1B"), "é€😀\x1B");
  EXPECT_EQ(as_utf8("caf\xE9 \xC0\xAF \xED\xA0\x80 \xE2\x82"), R"(caf\xE9 \xC0\xAF \xED\xA0\x80 \xE2\x82)");
  EXPECT_EQ(printable("é\t\x1B[2J\r\xC2\x9B\n"), "é\t\\x1B[2J\\x0D\\xC2\\x9B\n");
}

TEST_F(Files, CsvFromOtherToolsGivesTheSameNumbers) {
  for (const char* csv :
       {"# x,y\n1.5,-2\n", "x,y\nm,m/s2\n1.5,-2\n", "sep=;\rY;X\r-2;1,5\r", "x\ty\n\"+1.5\"\t-2"})
    EXPECT_THAT(cells(csv), ElementsAre(1.5, -2)) << csv;
  EXPECT_THAT(cells("x,y\n1,NA\n2,#N/A\n"), ElementsAre(1, IsNan(), 2, IsNan()));
  EXPECT_THAT(cells("x,y\n#N/A,1\n# a note\n"), ElementsAre(IsNan(), 1));
  EXPECT_THAT(input_error_of([&] { cells("x,y\n\u22125,\u22123\n1,2\n"); }), HasSubstr("not a number"));
  EXPECT_EQ(read_csv_numbers(folder.write("b.csv", "f,x\n\"a,\"\"b\"\".jpg\",1"), {"x"}, "").at(0).first_cell,
            "a,\"b\".jpg");
}

TEST_F(Files, CsvThatCouldBeMisreadIsRefused) {
  EXPECT_THAT(input_error_of([&] { cells("x;y\n0,5;1.640\n"); }), HasSubstr("a.csv:2: '1.640'"));
  EXPECT_THAT(input_error_of([&] { cells("x,y\n10m,20m\n1,2\n"); }), HasSubstr("a.csv:2: '10m'"));
}

}  // namespace
}  // namespace whimbrel
