#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "support/files.h"
#include "whimbrel/report/html.h"
#include "whimbrel/report/picture.h"
#include "whimbrel/report/plot.h"
#include "whimbrel/report/video.h"

namespace whimbrel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::string page_of(const Findings& findings) {
  const TemporaryFolder folder;
  write_report(findings, folder.path() / "new" / "report.html");
  return read_file(folder.path() / "new" / "report.html");
}

size_t count_in(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::vector<std::string> texts_of(const nlohmann::json& ticks) {
  std::vector<std::string> texts;
  for (const nlohmann::json& tick : ticks) texts.push_back(tick["text"]);
  return texts;
}

TEST(Report, UsersTextStaysTextEverywhere) {
  const std::string text = "<x y=\"1\">&{{ title }}\xff";
  const Findings findings{
      text,
      {{text,
        {Paragraph{text}, Headlines{{{text, text}}}, Table{text, {text}, {{text}}},
         Plot{text, text, text, {{text, {0, 1}, {0, 1}}}}, ConfusionMatrix{text, {text}, {{1}}},
         Gallery{text, {{cv::Mat(4, 4, CV_8UC3, cv::Scalar()), text}}}}}}};
  const std::string page = page_of(findings);
  EXPECT_THAT(page, Not(HasSubstr("<x")));
  EXPECT_EQ(count_in(page, "&lt;x y=&quot;1&quot;&gt;&amp;{{ title }}"), 19);
  for (const char* outside : {"<script", "<link", "http:", "https:", "url("}) {
    EXPECT_THAT(page, Not(HasSubstr(outside)));
  }
}

TEST(Report, EmptyRaggedAndNonFiniteFiguresAreDrawnCleanly) {
  Section section{"",
                  {Headlines{}, Table{"", {}, {{}, {"1", "2"}}}, Plot{}, Gallery{"", {{}}},
                   ConfusionMatrix{"", {"a", "b"}, {{0, 0}}}}};
  for (const double odd : {kNan, kInfinity, 1e299, -1.7e308, 5e-324, 0.0, 1e17}) {
    for (const bool equal_scales : {false, true}) {
      section.figures.emplace_back(Plot{"", "", "", {{"", {odd}, {odd}}}, equal_scales});
      section.figures.emplace_back(Plot{"", "", "", {{"", {0, 1, 2, 3}, {1, odd, -odd}}}, equal_scales});
      section.figures.emplace_back(Plot{"", "", "", {{"", {odd, odd}, {0, 1}}}, equal_scales});
    }
  }
  const std::string page = page_of({"", {section}});
  EXPECT_THAT(page, HasSubstr("No data"));
  for (const char* bad : {"nan", "inf", "null"}) EXPECT_EQ(count_in(page, bad), 0) << bad;
}

TEST(Report, ConfusionIsSharedOutByTrueClass) {
  const std::string page = page_of({"", {{"", {ConfusionMatrix{"", {"a", "b"}, {{3, 1}, {0, 9}}}}}}});
  EXPECT_THAT(page, HasSubstr("3<small>75.0%"));
  EXPECT_THAT(page, HasSubstr("9<small>100.0%"));
}

TEST(Plot, TicksAreRoundNumbersAndCountsStayWhole) {
  const nlohmann::json plot = lay_out({.series = {{"", {1, 2, 3}, {0.09, 0.2, 0.41}}}});
  EXPECT_THAT(texts_of(plot["x_ticks"]), ElementsAre("1", "2", "3"));
  EXPECT_THAT(texts_of(plot["y_ticks"]), ElementsAre("0.1", "0.2", "0.3", "0.4"));
  EXPECT_THAT(texts_of(lay_out({.series = {{"", {0, 2e6}, {0, 1}}}})["x_ticks"]),
              ElementsAre("0", "0.5M", "1M", "1.5M", "2M"));
}

TEST(Plot, APointLandsOnItsPlaceInTheBackdropAtEqualScales) {
  const nlohmann::json plot = lay_out({.series = {{"", {10}, {15}, Series::Style::kPoints}},
                                       .equal_scales = true,
                                       .backdrop = {cv::Mat(2, 2, CV_8UC3, cv::Scalar()), 0, 40, 0, 20}});
  EXPECT_EQ(plot["backdrop"]["width"], 1000);
  EXPECT_EQ(plot["backdrop"]["height"], 500);
  EXPECT_EQ(plot["series"][0]["dots"], "M250.0 125.0h0");
}

TEST(Plot, ThinningKeepsASpikeAndAGap) {
  Series series;
  for (int i = 0; i < 100000; ++i) {
    series.x.push_back(i);
    series.y.push_back(i == 54321 ? 10 : (i == 777 ? kNan : 0));
  }
  const std::string line = lay_out({.series = {series}})["series"][0]["line"];
  EXPECT_LT(line.size(), 25000);
  EXPECT_EQ(count_in(line, "M"), 2);
  EXPECT_EQ(count_in(line, " 25.5"), 1);  // The top of 560, less its margin of one part in 22.
}

TEST(Picture, DecodesToTheSamePixels) {
  const std::string uri = data_uri(cv::Mat(3, 5, CV_8UC3, cv::Scalar(200, 100, 7)));
  const std::string prefix = "data:image/png;base64,";
  ASSERT_TRUE(uri.starts_with(prefix));
  const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string text = uri.substr(prefix.size(), uri.find('=') - prefix.size());
  std::vector<uint8_t> png(text.size() * 6 / 8);
  for (size_t bit = 0; bit < 8 * png.size(); ++bit) {
    png[bit / 8] |= (digits.find(text[bit / 6]) >> (5 - bit % 6) & 1) << (7 - bit % 8);
  }
  EXPECT_EQ((uri.size() - prefix.size()) % 4, 0);
  EXPECT_EQ(cv::imdecode(png, cv::IMREAD_COLOR_RGB).at<cv::Vec3b>(2, 4), cv::Vec3b(200, 100, 7));
}

Observation seeing(double time_s, const cv::Scalar& rgb) {
  return {.time_s = time_s, .estimate = Estimate(), .frame = Frame{.rgb = cv::Mat(72, 96, CV_8UC3, rgb)}};
}

TEST(Video, PlaysAtTheFlightsPaceWithTheDecisionDrawn) {
  for (const char* name : {"a flight.mp4", "100%d.AVI"}) {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / name;
    FlightVideo video(file, true);
    video.add(seeing(100, {200, 0, 0}), {VelocityCommand{{0, 0, 3}}, {}, "climbing", {{"obstacle", 1}}});
    video.add(seeing(100.5, {0, 0, 200}), {AttitudeCommand{}, {}, "", {{"odd", kNan}}});
    video.add(seeing(101, {0, 0, 200}), {MotorCommand{{0.5, kNan}}});
    EXPECT_FALSE(fs::exists(file));
    ASSERT_TRUE(video.finish());
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);

    cv::VideoCapture film(file.string(), cv::CAP_FFMPEG);
    std::vector<cv::Mat> frames;
    for (cv::Mat frame; film.read(frame);) frames.push_back(frame.clone());
    ASSERT_EQ(frames.size(), 21);
    EXPECT_EQ(film.get(cv::CAP_PROP_FPS), 20);
    EXPECT_NEAR(frames[9].at<cv::Vec3b>(100, 100)[2], 200, 12);
    EXPECT_NEAR(frames[10].at<cv::Vec3b>(100, 100)[0], 200, 12);
    EXPECT_GT(frames[0].at<cv::Vec3b>(200, 320)[1], 100);  // The arrow points up.
    EXPECT_LT(frames[0].at<cv::Vec3b>(280, 320)[1], 30);
    EXPECT_GT(frames[0].at<cv::Vec3b>(420, 200)[1], 100);  // The bar is full.
  }
}

TEST(Video, WritesNothingWithoutFramesAndSurvivesBeingDropped) {
  const TemporaryFolder folder;
  FlightVideo blind(folder.path() / "blind.mp4");
  blind.add({}, {});
  EXPECT_FALSE(blind.finish());
  EXPECT_TRUE(fs::is_empty(folder.path()));
  FlightVideo(folder.path() / "dropped.avi").add(seeing(0, {}), {});
  EXPECT_TRUE(fs::exists(folder.path() / "dropped.avi"));
}

TEST(Video, FailuresAreNamedAndDoNotStopTheFlight) {
  EXPECT_THAT(input_error_of([] { FlightVideo("flight.gif"); }), HasSubstr(".mp4 or .avi"));
  const TemporaryFolder folder;
  FlightVideo video(folder.write("a file", "") / "flight.mp4", true);
  for (int i = 0; i < 100; ++i) video.add(seeing(i, {}), {});
  EXPECT_THROW(video.finish(), JobError);
}

}  // namespace
}  // namespace whimbrel
