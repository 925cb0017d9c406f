#include "whimbrel/data/splits.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <set>

#include "support/files.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/augment.h"
#include "whimbrel/data/likeness.h"
#include "whimbrel/data/training_set.h"

namespace whimbrel {
namespace {

using testing::ElementsAre;

// Smooth blobs. With a `pan`, it is a frame of a video that slides over them.
cv::Mat picture(int seed, int pan = 0) {
  cv::Mat blobs(8, 40, CV_8U);
  cv::RNG(Random::mix(seed + 1)).fill(blobs, cv::RNG::UNIFORM, 30, 220);
  cv::resize(blobs, blobs, {}, 8, 8, cv::INTER_CUBIC);
  return blobs(cv::Rect(pan, 0, 64, 64)).clone();
}

struct Splits : testing::Test {
  void add(const std::string& name, const cv::Mat& image, int label = 0) {
    files.push_back(folder.path() / (name + ".pgm"));
    labels.push_back(label);
    write_image(files.back(), image, false);
  }

  // Each run of `length` files must be on one side. Returns how many runs are held out.
  int held_runs(size_t length) const {
    const std::vector<bool> held = choose_validation(files, labels);
    for (size_t i = 0; i < held.size(); ++i) EXPECT_EQ(held[i], held[i / length * length]) << files[i];
    return static_cast<int>(std::ranges::count(held, true) / length);
  }

  size_t leaks_after(int train_count) const {
    return report_leaks({files.begin(), files.begin() + train_count},
                        {files.begin() + train_count, files.end()}, "test");
  }

  TemporaryFolder folder;
  std::vector<std::string> files;
  std::vector<int> labels;
};

TEST_F(Splits, ChangedCopiesStayTogetherWhateverTheirNames) {
  for (int i = 0; i < 30; ++i) {
    cv::Mat mirror;
    cv::flip(picture(i), mirror, i % 2);
    add(fmt::format("a{}", i), picture(i));
    add(fmt::format("b{}", 7 * i % 30), mirror * 0.6 + 20);
    add(fmt::format("c{}", 11 * i % 30), resize_area(picture(i), {40, 50}));
    add(fmt::format("d{}", 13 * i % 30), picture(i, 1));
  }
  EXPECT_EQ(held_runs(4), 6);
}

TEST_F(Splits, RoboflowCopiesStayTogetherWhateverTheyShow) {
  for (int i = 0; i < 60; ++i) add(fmt::format("IMG_{}_JPG.rf.{:x}", i / 3, Random::mix(i)), picture(i));
  EXPECT_EQ(held_runs(3), 4);
  EXPECT_EQ(leaks_after(31), 2);
}

TEST_F(Splits, VideosAreKnownByNameEvenAcrossClasses) {
  for (int i = 0; i < 50; ++i) add(fmt::format("{}/walk{}_mp4-{}", i % 2, i / 10, i % 10), picture(i), i % 2);
  EXPECT_EQ(held_runs(10), 1);
  EXPECT_EQ(leaks_after(43), 7);
}

TEST_F(Splits, VideosAreKnownByTheirLooks) {
  for (int i = 0; i < 100; ++i) add(fmt::format("{}/{:04}", i / 20, i % 20), picture(i / 20, 4 * (i % 20)));
  EXPECT_EQ(held_runs(20), 1);
  EXPECT_EQ(leaks_after(80), 0);
}

TEST_F(Splits, NumberedPhotosAreNoVideo) {
  for (int i = 0; i < 60; ++i) add(fmt::format("IMG_{:04}", i), picture(i), i < 10 ? 0 : 1);
  const std::vector<bool> held = choose_validation(files, labels);
  EXPECT_EQ(std::count(held.begin(), held.begin() + 10, true), 2);
  EXPECT_EQ(std::count(held.begin() + 10, held.end(), true), 10);
  EXPECT_EQ(leaks_after(40), 0);
}

TEST_F(Splits, AClassThatIsOneVideoGivesUpItsEnd) {
  for (int i = 0; i < 100; ++i) add(fmt::format("{}/{}", i / 50, i % 50), picture(i / 50, i % 50), i / 50);
  add("lone", picture(9), 2);
  add("unreadable", picture(10), 2);
  write_file(files.back(), "");
  const std::vector<bool> held = choose_validation(files, labels);
  for (const auto video : {held.begin(), held.begin() + 50}) {
    EXPECT_TRUE(std::is_sorted(video, video + 50));
    EXPECT_NEAR(std::count(video, video + 50, true), 10, 2);
  }
  EXPECT_FALSE(held[100] || held[101]);
}

TEST(Likeness, MirroredCopiesAreFoundAmongTooManyToCompareAll) {
  constexpr int kCount = 20'000;
  std::vector<Sketch> originals;
  std::vector<Sketch> copies;
  cv::Mat grey(8, 8, CV_8U);
  cv::Mat noise(8, 8, CV_8U);
  cv::Mat mirror;
  for (int i = 0; i < kCount; ++i) {
    cv::randu(grey, 0, 200);
    cv::randu(noise, 0, 25);
    cv::flip(grey + noise, mirror, 1);
    originals.push_back(Sketch::of(grey));
    copies.push_back(Sketch::of(mirror));
  }
  std::set<int> found;
  find_alike(copies, originals, 0.9F, [&](int copy, int original, float) {
    EXPECT_EQ(copy, original);
    found.insert(copy);
  });
  EXPECT_GT(found.size(), 0.995 * kCount);
}

TEST_F(Splits, TheLeftCameraSeesThePathOnItsRightAndSequencesStayWhole) {
  for (int i = 0; i < 45; ++i)
    add(fmt::format("00{}/videos/{}/a.frames/{}", i / 9, std::array{"LC", "sc", "rc"}[i % 3], i), picture(i));
  const TrainingSet set = TrainingSet::gather(folder.path(), {}, {});
  EXPECT_THAT(set.classes, ElementsAre("left", "centre", "right"));
  ASSERT_EQ(set.val.size(), 9);
  for (const Example& example : set.val) {
    EXPECT_EQ(example.recording, set.val[0].recording);
    EXPECT_THAT(example.file, testing::HasSubstr(std::array{"/rc/", "/sc/", "/LC/"}[example.label]));
  }
}

TEST_F(Splits, ASmallFolderIsRepeatedAndItsClassesAreMatchedByName) {
  for (int i = 0; i < 150; ++i)
    add(fmt::format("many/{}/{}", std::array{"a", "b", "c"}[i % 3], i), picture(i));
  for (int i = 0; i < 5; ++i) add(fmt::format("few/C/{}", i), picture(200 + i));
  const TrainingSet set =
      TrainingSet::gather(folder.path() / "many", {folder.path() / "few"}, {.classes = {"c", "B"}});
  EXPECT_THAT(set.classes, ElementsAre("b", "c"));
  EXPECT_EQ(set.train.size(), 84);
  EXPECT_EQ(set.train.back().label, 1);
  EXPECT_EQ(set.sources[1].repeats, 7);
  EXPECT_EQ(set.without_holding_out().train.size(), 105);
}

TEST(Warp, MovesWithinItsLimitsAndCanKeepTheCentreLine) {
  cv::Mat dot = cv::Mat::zeros(41, 41, CV_8U);
  dot(cv::Rect(18, 18, 5, 5)) = 255;
  const Augmentation augmentation{.zoom = 0.3, .aspect = 0.2, .shift = 0.2, .rotate_deg = 20};
  for (const bool keeps_sides : {false, true}) {
    double furthest_px = 0;
    double largest = 0;
    for (int seed = 0; seed < 100; ++seed) {
      Random random(seed, "test");
      cv::Mat out;
      Patch patch = Patch::whole(dot, true);
      patch.warp = augmentation.draw_warp(dot.size(), keeps_sides, random);
      out.create(dot.size(), dot.type());
      Picture{{patch}}.paint(out);
      const cv::Moments moments = cv::moments(out);
      furthest_px = std::max(furthest_px, std::abs(moments.m10 / moments.m00 - 20));
      largest = std::max(largest, moments.m00 / cv::sum(dot)[0]);
    }
    EXPECT_NEAR(furthest_px, keeps_sides ? 0 : 8, 0.4);
    EXPECT_NEAR(largest, 1.69, 0.1);
  }
}

}  // namespace
}  // namespace whimbrel
