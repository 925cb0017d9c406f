#include <opencv2/core.hpp>

#include "support/files.h"
#include "support/property.h"
#include "whimbrel/core/config.h"
#include "whimbrel/core/csv.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/pinhole.h"
#include "whimbrel/link/mavlink/ned.h"

namespace whimbrel {
namespace {

RC_GTEST_PROP(AnyPose, ComposesAndInverts, ()) {
  const Pose X_WB{any_vector(1e3), any_rotation()};
  const Pose X_BC{any_vector(1), any_rotation()};
  const Vec3 p_C = any_vector(100);
  RC_ASSERT(((X_WB * X_BC) * p_C - X_WB * (X_BC * p_C)).norm() < 1e-9);
  RC_ASSERT(((X_WB * X_BC).inverse() * (X_WB * X_BC * p_C) - p_C).norm() < 1e-9);
}

RC_GTEST_PROP(AnyRotation, IsGivenBackByItsAngles, ()) {
  const Quat q_WB = any_rotation();
  const Vec3 angles = roll_pitch_yaw(q_WB);
  RC_ASSERT(from_roll_pitch_yaw(angles.x(), angles.y(), angles.z()).angularDistance(q_WB) < 1e-6);
}

RC_GTEST_PROP(AnyRotation, HasTheAnglesThatAnAutopilotWouldGiveIt, ()) {
  const Vec3 angles = any_vector(kPi);
  const Quat q_WB = from_roll_pitch_yaw(angles.x(), angles.y() / 2, angles.z());
  const auto theirs = mavlink::ned_attitude(angles.x(), -angles.y() / 2, mavlink::heading_of(angles.z()));
  RC_ASSERT(mavlink::from_ned(theirs).angularDistance(q_WB) < 1e-9);
  RC_ASSERT(mavlink::from_ned(mavlink::to_ned(q_WB)).angularDistance(q_WB) < 1e-9);
}

RC_GTEST_PROP(AnyPixel, IsWhereItsRayProjects, ()) {
  const Pinhole lens{any_integer(1, 4000), any_integer(1, 4000), any_number(0.1, 3)};
  const Vec2 pixel(any_number(0, lens.width), any_number(0, lens.height));
  RC_ASSERT((lens.project(any_number(0.01, 1e3) * lens.unproject(pixel.x(), pixel.y())) - pixel).norm() <
            1e-6);
}

RC_GTEST_PROP(AnyImage, KeepsItsMeanAtAnySize, ()) {
  cv::Mat image(any_integer(1, 90), any_integer(1, 90), CV_8UC3);
  cv::RNG(any_integer(1, 1000)).fill(image, cv::RNG::UNIFORM, 0, 256);
  const cv::Size size(any_integer(1, 90), any_integer(1, 90));
  const cv::Mat resized = resize_area(image, size);
  RC_ASSERT(resized.rows == size.height && resized.cols == size.width);
  RC_ASSERT(cv::norm(cv::mean(resized) - cv::mean(image), cv::NORM_INF) <= 1.0);
}

RC_GTEST_PROP(AnyTable, ReadsTheSameHoweverItIsSaved, (bool marked, bool quoted, bool reversed)) {
  const char separator = ",;\t"[any_integer(0, 2)];
  const char point = separator != ',' && any_integer(0, 1) == 1 ? ',' : '.';
  const std::string line_end = std::array{"\n", "\r\n", "\r", "\n\n"}.at(any_integer(0, 3));
  const auto line = [&](std::array<std::string, 2> cells) {
    for (std::string& cell : cells) {
      std::ranges::replace(cell, '.', point);
      cell = fmt::format(fmt::runtime(quoted ? "\"{}\"" : " {} "), cell);
    }
    return cells.at(reversed ? 1 : 0) + separator + cells.at(reversed ? 0 : 1) + line_end;
  };
  std::string text = (marked ? "\xEF\xBB\xBF" : "") + line({"Time", "Z"});
  std::vector<std::vector<double>> table(any_integer(1, 5));
  for (std::vector<double>& row : table) {
    row = {any_number(-1e-4, 1e-4), any_number(-1e20, 1e20)};
    text += line({fmt::format("{}", row[0]), fmt::format("{}", row[1])});
  }
  const TemporaryFolder folder;
  const std::vector<CsvRow> rows = read_csv_numbers(folder.write("a.csv", text), {"time", "z"}, "");
  RC_ASSERT(std::ranges::equal(rows, table, {}, &CsvRow::values));
}

RC_GTEST_PROP(AnyConfig, KeepsItsTextAndNumbersThroughExtendingAndDumping, ()) {
  const std::array words = {"null", "~",  "a",  " ", ": ", "#",   "-", "[",
                            "''",   "\"", "\\", "*", "é",  "yes", "%"};
  std::string quoted;
  for (int count = any_integer(0, 4); count > 0; --count)
    quoted += words.at(any_integer(0, words.size() - 1));
  const double number = any_number(-1e9, 1e9);
  const Config base = Config::parse(fmt::format("a: {{text: '{}', number: 0}}", quoted), "base");
  const Config changes = Config::parse(fmt::format("A: {{Number: {}}}", number), "changes");
  const Config stored = Config::parse(base.changed_by(changes).dump(), "stored");
  RC_ASSERT(stored["a"]["text"].text() == base["a"]["text"].text());
  RC_ASSERT(stored["a"]["number"].number() == number);
}

}  // namespace
}  // namespace whimbrel
