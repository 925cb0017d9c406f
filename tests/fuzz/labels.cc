// Each input is one file of a data set whose other files are good.

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "fuzz/target.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/data/values.h"

namespace whimbrel::fuzz {
namespace {

struct OneImage : TemporaryFolder {
  OneImage() { write_image(path() / "images/a.png", cv::Mat(6, 8, CV_8UC3, cv::Scalar::all(99)), false); }
};

// A made-up path must not lead out of the data set's folder.
bool may_leave_folder(const std::string& input) {
  return input.find_first_of("/\\~") != std::string::npos || input.find("..") != std::string::npos;
}

// Checks the data set, and gives all that was read of it as text.
std::string checked(const BoxDataset& dataset) {
  std::string all = nlohmann::json(dataset.classes).dump();  // It throws unless the names are UTF-8.
  for (const std::vector<BoxExample>& split : dataset.splits) {
    for (const BoxExample& example : split) {
      for (const std::vector<Detection>* list : {&example.objects, &example.crowds}) {
        all += example.file;
        for (const auto& [box, label, score] : *list) {
          require(box.left >= 0 && box.top >= 0 && box.right <= 1 && box.bottom <= 1,
                  "a box is in its image");
          require(box.width() > 0 && box.height() > 0, "a box has an area");
          require(label >= 0 && label < std::ssize(dataset.classes), "a label is a class");
          all += fmt::format(" {} {} {} {} {}", label, box.left, box.top, box.right, box.bottom);
        }
      }
    }
  }
  return all;
}

bool read_boxes(const OneImage& folder, const std::string& file, const std::string& input) {
  const auto read = [&](const std::string& bytes) {
    folder.write(file, bytes);
    return unless_refused(folder.path().filename(), [&] { return checked(BoxDataset::open(folder.path())); });
  };
  const std::optional<std::string> labels = read(input);
  if (labels && is_plain(input))
    require(read(saved_on_windows(input)) == labels, "a file saved on Windows gives the same labels");
  return labels.has_value();
}

bool yolo(const std::string& input) {
  static const OneImage kFolder;
  static const fs::path kNames = kFolder.write("classes.txt", "box\ndoor\nstairs\n");
  return read_boxes(kFolder, "labels/a.txt", input);
}

bool yolo_index(const std::string& input) {
  static const OneImage kFolder;
  static const fs::path kLabels = kFolder.write("labels/a.txt", "1 0.5 0.5 0.2 0.2\n");
  return !may_leave_folder(input) && read_boxes(kFolder, "data.yaml", input);
}

bool coco(const std::string& input) {
  static const OneImage kFolder;
  return !may_leave_folder(input) && read_boxes(kFolder, "instances.json", input);
}

// It belongs to the image of its own name, whatever <filename> says.
bool voc(const std::string& input) {
  static const OneImage kFolder;
  return read_boxes(kFolder, "images/a.xml", input);
}

bool values(const std::string& input) {
  static const OneImage kFolder;
  kFolder.write(kManifestFile, input);
  const auto labels = unless_refused(kManifestFile, [] {
    return ValueLabels(kFolder.path(), {{.name = "left", .mirror = 1}, {.name = "right", .negate = true}});
  });
  if (!labels) return false;
  std::vector<float> numbers;
  for (const bool mirrored : {false, true})
    labels->append(kFolder.path() / "images/a.png", mirrored, numbers);
  require(numbers.size() == 4, "each column gives a number");
  require(std::ranges::none_of(numbers, [](float number) { return std::isinf(number); }),
          "a label is finite, or NaN for unknown");
  return true;
}

const std::string kCoco = R"({"images": [{"id": 1, "file_name": "a.png", "width": 8, "height": 6},
{"id": "b", "file_name": "b.png"}], "categories": [{"id": 0, "name": "things", "supercategory": "none"},
{"id": 7, "name": "box", "supercategory": "things"}], "annotations": [
{"image_id": 1, "category_id": 7, "bbox": [1, 2, 3.5, 9], "iscrowd": 0},
{"image_id": "b", "category_id": 7, "bbox": [0, 0, 4, 4], "iscrowd": 1}]})";

const std::string kVoc =
    R"(<annotation><filename>a.png</filename><size><width>8</width><height>6</height></size>
<object><name>box</name><difficult>0</difficult>
<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>5.5</xmax><ymax>9</ymax></bndbox></object></annotation>)";

}  // namespace

std::vector<Target> label_targets() {
  return {{"yolo", yolo, {"0 0.5 0.5 0.2 0.4\n\n2 0.9 0.1 0.3 1e-1 # edge\n", "1 0 0 1 0.25 0.5 1\n"}},
          {"yolo_index",
           yolo_index,
           {"train: images\nval: [images]\nnc: 2\nnames: [box, 'door']\n",
            "path: .\ntrain: images\nnames:\n  0: box\n  1: door\n"}},
          {"coco", coco, {kCoco}},
          {"voc", voc, {kVoc}},
          {"values",
           values,
           {"file,left,right\nimages/a.png,0.5,-2\nb.png,,1\n"},
           {"file,left,right\nimages/a.png,1e39,0\n"}}};
}

}  // namespace whimbrel::fuzz
