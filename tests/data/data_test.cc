#include <gmock/gmock.h>

#include <limits>
#include <map>
#include <opencv2/core.hpp>

#include "support/files.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/augment.h"
#include "whimbrel/data/image_store.h"
#include "whimbrel/data/values.h"
#include "whimbrel/data/writer.h"

namespace whimbrel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr float kSky = std::numeric_limits<float>::infinity();
const cv::Size kSize(32, 24);
const DatasetDescription kDescription{.classes = {"near", "far"}, .seed = 7, .extra_columns = {"note"}};
const std::string kPixel = "P5 1 1 255\nx";

SampleGroup group_number(int index) {
  SampleGroup group{.index = index, .split = static_cast<Split>(index % 3), .world_kind = "town"};
  for (int label = 0; label < 2; ++label) {
    group.samples.push_back({.rgb = cv::Mat(kSize, CV_8UC3, cv::Scalar(200, 100, 10 * index)),
                             .label = label,
                             .depth_m = cv::Mat_<float>({2, 4}, {0.1F, 5, kSky, 0, 9, 9, kSky, 0}),
                             .extras = {label == 0 ? "=1+1" : "a,\"b\""}});
  }
  return group;
}

void write(const fs::path& folder, const SampleGroup& group) {
  const DatasetWriter writer(folder, kDescription);
  writer.record(group.index, write_samples(folder, kDescription, group));
}

void collect(const fs::path& folder, const std::vector<int>& order) {
  const DatasetWriter writer(folder, kDescription);
  for (const int index : order) {
    if (!writer.has_group(index)) write(folder, group_number(index));
  }
  EXPECT_EQ(writer.finish(), 2 * order.size());
}

std::map<fs::path, std::string> contents(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_file(entry);
  }
  return files;
}

TEST(DatasetWriter, GivesTheSameBytesInAnyOrderAndAfterAnInterruption) {
  const TemporaryFolder whole;
  const TemporaryFolder resumed;
  collect(whole.path(), {0, 1, 2, 3});
  write(resumed.path(), group_number(2));
  resumed.write("train/near/.000003-0000.jpg.partial", "half");
  EXPECT_THAT(input_error_of([&] { Dataset::open(resumed.path()); }), HasSubstr("unfinished"));
  EXPECT_TRUE(DatasetWriter(resumed.path(), kDescription).has_group(2));
  collect(resumed.path(), {3, 2, 1, 0});
  EXPECT_EQ(contents(whole.path()), contents(resumed.path()));
  EXPECT_THAT(read_file(whole.path() / "manifest.csv"),
              testing::AllOf(HasSubstr(",'=1+1\n"), HasSubstr(",\"a,\"\"b\"\"\"\n")));
}

TEST(DatasetWriter, ReplacesOnlyItsOwnDataAndOnlyWhenAsked) {
  const TemporaryFolder ours;
  collect(ours.path(), {0});
  DatasetDescription other = kDescription;
  other.seed = 8;
  EXPECT_THAT(input_error_of([&] { DatasetWriter(ours.path(), other); }), HasSubstr("--overwrite"));
  EXPECT_FALSE(DatasetWriter(ours.path(), other, true).has_group(0));

  const TemporaryFolder theirs;
  const fs::path photo = theirs.write("train/cats/1.pgm", kPixel);
  EXPECT_THAT(input_error_of([&] { DatasetWriter(theirs.path(), other, true); }), HasSubstr("did not write"));
  EXPECT_TRUE(fs::exists(photo));
  other.classes = {"../up"};
  EXPECT_THAT(input_error_of([&] { DatasetWriter(ours.path(), other, true); }),
              HasSubstr("cannot name a folder"));
}

TEST(Dataset, ReadsBackWhatWasWritten) {
  const TemporaryFolder folder;
  collect(folder.path(), {0, 1, 2, 3});
  const Dataset dataset = Dataset::open(folder.path());
  EXPECT_THAT(dataset.classes, ElementsAre("near", "far"));
  EXPECT_THAT((std::vector{dataset.train.size(), dataset.val.size(), dataset.test.size()}),
              ElementsAre(4, 2, 2));
  const LabelledImage image = load_example(dataset.train[0], kSize, {4, 2});
  EXPECT_LE(cv::norm(image.rgb, group_number(0).samples[0].rgb, cv::NORM_INF), 2);
  EXPECT_THAT(std::vector<float>(image.depth_m.row(0)),
              ElementsAre(testing::FloatEq(0.1F), 5, kSky, testing::IsNan()));
  const cv::Mat coarse = load_example(dataset.train[0], kSize, {2, 1}).depth_m;
  EXPECT_THAT(std::vector<float>(coarse), ElementsAre(testing::FloatEq(0.1F), kSky));

  folder.write("dataset.json", R"({"format": 2})");
  EXPECT_THAT(input_error_of([&] { Dataset::open(folder.path()); }), HasSubstr("upgrade"));
}

TEST(Dataset, SkipsAJpegThatIsCutShort) {
  const TemporaryFolder folder;
  SampleGroup group = group_number(0);
  cv::randu(group.samples[0].rgb, 0, 256);
  const DatasetWriter writer(folder.path(), kDescription);
  write(folder.path(), group);
  writer.finish();
  const std::string bytes = read_file(folder.path() / "train/near/000000-0000.jpg");
  folder.write("train/near/cut.jpg", bytes.substr(0, bytes.size() * 2 / 3));
  const ImageStore store(Dataset::open(folder.path()).train, kSize, {}, 0);
  EXPECT_EQ(store.size(), 2);
  EXPECT_THAT(store.errors(), ElementsAre(HasSubstr("cut.jpg")));
}

TEST(Dataset, TakesFoldersAsPeopleKeepThem) {
  const TemporaryFolder folder;
  for (const char* name : {"Training_Set/Café au lait/a b.PGM", "Training_Set/tea/deep/1.pgm",
                           "test_set/TEA/1.pgm", "Training_Set/.ipynb_checkpoints/1.pgm",
                           "Training_Set/tea/._1.pgm", "Training_Set/tea/notes.txt", "__MACOSX/tea/1.pgm"}) {
    folder.write(name, kPixel);
  }
  const Dataset dataset = Dataset::open(folder.path());
  EXPECT_THAT(dataset.classes, ElementsAre("Café au lait", "tea"));
  EXPECT_EQ(dataset.train.size(), 2);
  EXPECT_EQ(dataset.test.at(0).label, 1);
}

TEST(Dataset, AClassMayBeCalledTrain) {
  const TemporaryFolder folder;
  for (int i = 0; i < 10; ++i) folder.write(fmt::format("train/{}.pgm", i), kPixel);
  for (int i = 0; i < 2; ++i) folder.write(fmt::format("bus/{}.pgm", i), kPixel);
  EXPECT_THAT(Dataset::open(folder.path()).classes, ElementsAre("bus", "train"));
}

TEST(Augmentation, ChangesOnlyWhatIsAskedFor) {
  const cv::Mat original(kSize, CV_8UC3, cv::Scalar(150, 100, 50));
  const auto changed = [&](const Augmentation& augmentation, int seed) {
    cv::Mat rgb = original.clone();
    Random random(seed, "test");
    augmentation.draw_colours(random).apply(rgb);
    return rgb;
  };
  double least_gain = 1;
  double most_gain = 1;
  for (int seed = 0; seed < 100; ++seed) {
    ASSERT_EQ(cv::norm(changed({}, seed), original), 0);
    const cv::Vec3b turned = changed({.saturation = 0.3, .hue_deg = 40}, seed).at<cv::Vec3b>(0);
    ASSERT_NEAR(turned[0] + turned[1] + turned[2], 300, 2);
    ASSERT_NEAR(cv::mean(changed({.noise = 0.05}, seed))[1], 100, 2.5);
    const cv::Mat shaded = changed({.vignette = 0.5}, seed);
    ASSERT_EQ(shaded.at<cv::Vec3b>(12, 16)[1], 100);
    ASSERT_GE(shaded.at<cv::Vec3b>(0, 0)[1], 50);
    const double gain = cv::mean(changed({.brightness = 1}, seed))[1] / 100;
    least_gain = std::min(least_gain, gain);
    most_gain = std::max(most_gain, gain);
  }
  EXPECT_NEAR(least_gain, 0.5, 0.05);
  EXPECT_NEAR(most_gain, 2, 0.15);
  EXPECT_EQ(changed({.grey_chance = 1}, 0).at<cv::Vec3b>(0), cv::Vec3b::all(109));
}

TEST(Augmentation, AMirrorSwapsSidedClasses) {
  EXPECT_THAT(mirrored_classes({"Turn_Left", "ahead", "turn_right", "keep left"}),
              ElementsAre(2, 1, 0, std::nullopt));
}

TEST(ValueLabels, AnEditedManifestGivesItsValuesOrItsFault) {
  const TemporaryFolder folder;
  const std::string image = folder.write("a/say \"hi\", b.png", "");
  const auto value_in = [&](const std::string& manifest) {
    folder.write(kManifestFile, manifest);
    std::vector<float> values;
    ValueLabels(folder.path(), {{.name = "slope"}}).append(image, false, values);
    return values.at(0);
  };
  const std::string cell = R"(".\a\say ""hi"", b.png")";
  EXPECT_EQ(value_in("File;Slope\r\n" + cell + ";0,5\r\n"), 0.5F);
  EXPECT_THAT(input_error_of([&] { value_in("file,slope\n" + cell + ",inf"); }),
              testing::HasSubstr("manifest.csv:2: inf"));
  EXPECT_THAT(input_error_of([&] { value_in(",file,slope\n0," + cell + ",1"); }),
              testing::HasSubstr("first column"));
}

}  // namespace
}  // namespace whimbrel
