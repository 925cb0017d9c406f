#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "support/files.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/boxes/collage.h"
#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/data/writer.h"

namespace whimbrel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Every image is 200 by 100, and each format labels a crate at pixels (20, 10) to (120, 60).
class Boxes : public testing::Test {
 protected:
  void image(const std::string& name) const {
    write_image(folder_.path() / name, cv::Mat::zeros(100, 200, CV_8UC3), false);
  }
  void write(const std::string& name, const std::string& text) const { folder_.write(name, text); }
  BoxDataset open(const std::string& name = "") const { return BoxDataset::open(folder_.path() / name); }
  std::string refusal() const {
    return input_error_of([&] { open(); });
  }

  // As "SPLIT FILE CLASS LEFT TOP RIGHT BOTTOM ...", in pixels.
  std::vector<std::string> contents(const std::string& name = "") const {
    const BoxDataset dataset = open(name);
    std::vector<std::string> lines;
    for (size_t split = 0; split < 3; ++split) {
      for (const BoxExample& stored : dataset.splits.at(split)) {
        const BoxExample example = stored.in_pixels({200, 100});
        std::string line =
            fmt::format("{} {}", kSplitFolders.at(split), fs::path(example.file).filename().string());
        for (const auto& [box, label, score] : example.objects)
          line += fmt::format(" {} {:.0f} {:.0f} {:.0f} {:.0f}", dataset.classes.at(label), box.left, box.top,
                              box.right, box.bottom);
        lines.push_back(line + (example.crowds.empty() ? "" : " crowd") +
                        (fs::exists(example.file) ? "" : " missing"));
      }
    }
    return lines;
  }

  TemporaryFolder folder_;
};

TEST_F(Boxes, ReadsRoboflowsYolo) {
  write("set/data.yaml",
        "\xEF\xBB\xBFtrain: ../train/images\r\nval: ../valid/images\r\ntest: ../test/images\r\nnames: "
        "['can', 'crate']\r\n");
  for (const char* name : {"set/train/images/a.jpg", "set/train/images/b.PNG", "set/valid/images/c.d.jpg",
                           "train/images/other.jpg"})
    image(name);
  write("set/train/labels/a.txt",
        "\xEF\xBB\xBF"
        "1 0.35 0.35 0.5 0.5\r\n\r\n 0\t0.1 0.1 0.6 0.2 0.3 0.6 \r\n1 0.35 0.35 0.5 0.5");
  write("set/train/labels/b.txt", "");
  write("set/valid/labels/c.d.txt", "1.0 0.9 0.5 0.28 1.04\n");
  const auto expected = ElementsAre("train a.jpg crate 20 10 120 60 can 20 10 120 60", "train b.PNG",
                                    "val c.d.jpg crate 152 0 200 100");
  EXPECT_THAT(contents("set"), expected);
  EXPECT_THAT(contents("set/data.yaml"), expected);
}

TEST_F(Boxes, ReadsUltralyticsLayoutFromAnotherMachine) {
  write(
      "crates.yaml",
      "path: ../datasets/crates\ntrain: images/train\nval: [C:\\crates\\images\\val]\nnames:\n  0: crate\n");
  for (const std::string name : {"train/a", "val/a"}) {
    image("images/" + name + ".jpg");
    write("labels/" + name + ".txt", name == "val/a" ? "" : "0 .35 .35 .5 .5");
  }
  EXPECT_THAT(contents(), ElementsAre("train a.jpg crate 20 10 120 60", "val a.jpg"));
}

TEST_F(Boxes, ReadsDarknetLists) {
  write("obj.data",
        "classes = 1\r\ntrain = data/train.txt\r\nvalid=data/test.txt\r\nnames = data/obj.names\r\nbackup = "
        "backup/\r\n");
  write("obj.names", "crate\r\n\r\n");
  write("train.txt", "data/obj/a.jpg\r\ndata/obj/gone.jpg\r\n");
  write("test.txt", "D:\\darknet\\data\\obj\\b c.jpg\r\n");
  for (const std::string name : {"obj/a", "obj/b c"}) {
    image(name + ".jpg");
    write(name + ".txt", "0 0.35 0.35 0.5 0.5\r\n");
  }
  EXPECT_THAT(contents(),
              testing::UnorderedElementsAre("train a.jpg crate 20 10 120 60", "train gone.jpg missing",
                                            "val b c.jpg crate 20 10 120 60"));
  EXPECT_THAT(contents("test.txt"), ElementsAre("train b c.jpg crate 20 10 120 60"));
}

TEST_F(Boxes, NamesABadLine) {
  write("classes.txt", "crate\n");
  image("a.jpg");
  for (const auto& [line, problem] : {std::pair("0 0,5 0,5 0,1 0,1", "not a number"),
                                      {"0 0.5 0.5 0.1", "4 numbers"},
                                      {"0 0.5 0.5 0.1 0.1 0.9", "6 numbers"},
                                      {"1 0.5 0.5 0.1 0.1", "no class 1"},
                                      {"0 70 35 100 50", "divide pixels"},
                                      {"0 nan 0.5 0.1 0.1", "not a number"},
                                      {"0 0.5 0.5 -0.1 0.1", "negative"}}) {
    write("a.txt", fmt::format("0 0.5 0.5 0.1 0.1\n\n{}\n", line));
    EXPECT_THAT(refusal(), AllOf(HasSubstr("a.txt:3"), HasSubstr(problem)));
  }
  fs::remove(folder_.path() / "a.txt");
  EXPECT_THAT(refusal(), HasSubstr("no images with boxes"));
}

TEST_F(Boxes, ReadsCoco) {
  const auto coco = [](const char* category) {
    return fmt::format(R"({{"images": [{{"id": 7, "file_name": "a.jpg"}}],
      "categories": [{{"id": 0, "name": "things"}}, {{"id": 90, "name": "crate", "supercategory": "things"}}],
      "annotations": [{{"image_id": 7, "category_id": {}, "bbox": [20, 10, 100, 50]}},
                      {{"image_id": 7, "category_id": 90, "bbox": [0, 0, 9, 9], "iscrowd": 1}}]}})",
                       category);
  };
  for (const std::string split : {"train2017", "val2017"}) {
    image(split + "/a.jpg");
    write("annotations/instances_" + split + ".json", coco("90"));
  }
  EXPECT_THAT(contents(),
              ElementsAre("train a.jpg crate 20 10 120 60 crowd", "val a.jpg crate 20 10 120 60 crowd"));
  EXPECT_THAT(open().classes, ElementsAre("crate"));
  EXPECT_THAT(open("annotations/instances_val2017.json")[Split::kVal].at(0).file, HasSubstr("val2017/a.jpg"));
  write("annotations/instances_val2017.json", coco("5"));
  EXPECT_THAT(refusal(), HasSubstr("instances_val2017.json: annotations[0]: no category"));
  write("val2017/dataset.json", coco("90"));
  EXPECT_THAT(contents("val2017"), ElementsAre("train a.jpg crate 20 10 120 60 crowd"));
}

TEST_F(Boxes, ReadsVoc) {
  const auto voc = [](const char* right, int difficult) {
    return fmt::format(
        "<annotation><filename>old.jpg</filename><size><width>0</width><height>0</height></size>\n"
        "<object><name> crate "
        "</name><difficult>{}</difficult><bndbox><xmin>21</xmin><ymin>11.0</ymin><xmax>{}</xmax>"
        "<ymax>60</ymax></bndbox></object></annotation>",
        difficult, right);
  };
  image("JPEGImages/a.jpg");
  image("JPEGImages/b.png");
  write("Annotations/a.xml", voc("120", 0));
  write("Annotations/b.xml", voc("120", 1));
  write("ImageSets/Main/test.txt", "b\r\n");
  EXPECT_THAT(contents(), ElementsAre("train a.jpg crate 20 10 120 60", "test b.png crowd"));
  write("Annotations/a.xml", voc("wide", 0));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("a.xml:2"), HasSubstr("xmax")));
}

TEST_F(Boxes, ReadsWhatTheWriterWrote) {
  const DatasetDescription description{
      .classes = {"can", "a: \"crate\""}, .credits = "ours", .has_boxes = true};
  const DatasetWriter writer(folder_.path(), description);
  const cv::Mat rgb = cv::Mat::zeros(100, 200, CV_8UC3);
  writer.record(
      0,
      write_samples(folder_.path(), description,
                    {.samples = {{.rgb = rgb, .boxes = {{{20, 10, 120, 160}, 1}}, .crowds = {{{0, 0, 9, 9}}}},
                                 {.rgb = rgb}}}));
  EXPECT_THAT(refusal(), HasSubstr("unfinished"));
  writer.finish();
  EXPECT_THAT(contents(),
              ElementsAre("train 000000-0000.jpg a: \"crate\" 20 10 120 100 crowd", "train 000000-0001.jpg"));
  EXPECT_EQ(open().description.value_or(DatasetDescription()).credits, "ours");
}

TEST(Collage, LabelsFollowThePixels) {
  cv::Mat rgb = cv::Mat::zeros(120, 160, CV_8UC3);
  rgb(cv::Rect(16, 36, 48, 48)) = cv::Scalar::all(255);
  const Collage collage{.mosaic = 0.5, .least_zoom = 0.5, .most_zoom = 2, .stretch = 0.5};
  std::array<int, 2> taught{};
  for (int trial = 0; trial < 100; ++trial) {
    Random random(trial, "collage");
    cv::Mat canvas(64, 96, CV_8UC3);
    const auto [picture, labels] = collage.draw(
        canvas.size(),
        [&] { return Collage::Source{Patch::whole(rgb, true), {{{{0.1F, 0.3F, 0.4F, 0.7F}, 0}}}}; },
        {.flip = true}, {1, 0}, random);
    picture.paint(canvas);
    cv::Mat white;
    cv::inRange(canvas, cv::Scalar::all(200), cv::Scalar::all(255), white);
    for (const std::vector<Detection>* list : {&labels.objects, &labels.ignored}) {
      for (const auto& [box, label, score] : *list) {
        const cv::Rect area(cv::Point(cvRound(box.left), cvRound(box.top)),
                            cv::Point(cvRound(box.right), cvRound(box.bottom)));
        if (area.width > 2 && area.height > 2) {
          const cv::Rect inside = area + cv::Point(1, 1) - cv::Size(2, 2);
          EXPECT_EQ(cv::countNonZero(white(inside)), inside.area());
        }
        taught.at(label) += list == &labels.objects ? 1 : 0;
      }
    }
    for (const std::vector<Detection>* list : {&labels.objects, &labels.ignored}) {
      for (const Detection& one : *list)
        cv::rectangle(white, cv::Point(cvFloor(one.box.left), cvFloor(one.box.top)),
                      cv::Point(cvFloor(one.box.right), cvFloor(one.box.bottom)), 0, cv::FILLED);
    }
    EXPECT_EQ(cv::countNonZero(white), 0);
  }
  EXPECT_GT(std::min(taught[0], taught[1]), 20);
}

TEST_F(Boxes, FilesThatPowerShellWroteAreRead) {
  const auto utf16 = [](std::string_view text) {
    std::string bytes = "\xFF\xFE";
    for (const char letter : text) bytes += {letter, '\0'};
    return bytes;
  };
  image("y/images/a.png");
  write("y/labels/a.txt", utf16("0 0.35 0.35 0.5 0.5\r\n"));
  write("y/mine.yaml", utf16("path:\r\ntrain: images\r\ntest:\r\nnames: [crate]\r\n"));
  image("c/a.png");
  write("c/a.json",
        utf16(R"({"images": [{"id": 1, "file_name": "a.png"}], "categories": [{"id": 1, "name": "crate"}],
      "annotations": [{"image_id": 1, "category_id": 1, "bbox": [20, 10, 100, 50]}]})"));
  for (const char* format : {"y", "c"})
    EXPECT_THAT(contents(format), ElementsAre("train a.png crate 20 10 120 60"));
}

TEST_F(Boxes, ASizeThatIsNotFiniteIsRefused) {
  image("a.png");
  write("a.xml",
        "<annotation><size><width>nan</width><height>100</height></size>\n<object><name>a</name><bndbox>"
        "<xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object></annotation>");
  EXPECT_THAT(refusal(), HasSubstr("a.xml:2: this box or its image's size is not finite"));
}

TEST_F(Boxes, CocoNumbersMayBeQuotedButMustBeNumbers) {
  image("a.png");
  const auto label = [&](const std::string& left) {
    write("a.json", R"({"images": [{"id": 1, "file_name": "a.png", "width": "200", "height": "100"}],
        "categories": [{"id": 1, "name": "crate"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [)" +
                        left + ", 10, 100, 50]}]}");
  };
  label("\"20.0\"");
  EXPECT_THAT(contents(), ElementsAre("train a.png crate 20 10 120 60"));
  label("\"nan\"");
  EXPECT_THAT(refusal(), HasSubstr("annotations[0]: \"nan\" is not a number"));
  label(std::string(100'000, '[') + std::string(100'000, ']'));
  EXPECT_THAT(refusal(), HasSubstr("nested more than"));
}

}  // namespace
}  // namespace whimbrel
