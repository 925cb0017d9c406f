#include <gtest/gtest.h>

#include "whimbrel/lab/stairs/seeing.h"

namespace whimbrel {
namespace {

TEST(StairsDetectors, BothOfTheStudysAreTrainedAndSetBesideTheShippedOne) {
  const Job job{.out = fs::path(testing::TempDir()) / ("detectors-" + std::to_string(getpid())),
                .count = 20,
                .epochs = 1};
  const auto rows = stairs::compare_detectors(job).json["detectors"];
  const fs::path folder = job.out / "detectors";
  EXPECT_GT(fs::file_size(folder / "improved/model.onnx"), fs::file_size(folder / "yolov3-tiny/model.onnx"));
  ASSERT_EQ(rows.size(), 4);
  for (const int other : {0, 1, 3}) {
    for (const char* key : {"accuracy", "f1", "map50"}) EXPECT_GT(rows[2][key], rows[other][key]) << key;
  }
  EXPECT_EQ(stairs::compare_detectors(job).json["detectors"], rows);
  fs::remove_all(job.out);
}

}  // namespace
}  // namespace whimbrel
