#include "whimbrel/data/writer.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"

namespace whimbrel {
namespace {

// It holds each finished group's rows of the manifest. They are written last, so they vouch for its images.
constexpr const char* kGroupFolder = ".groups";

// A leading apostrophe stops a spreadsheet from running the text as a formula.
std::string csv_field(const std::string& text) {
  const bool is_number = text.find_first_not_of("0123456789+-.einf") == std::string::npos;
  std::string field = !is_number && text.find_first_of("=+-@\t") == 0 ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  std::ranges::replace_if(field, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return field.find_first_of(",\"") == std::string::npos ? field : '"' + field + '"';
}

std::string more_fields(const std::vector<std::string>& texts) {
  std::string fields;
  for (const std::string& text : texts) fields += ',' + csv_field(text);
  return fields;
}

void write_picture(const fs::path& file, const cv::Mat& rgb, int jpeg_quality) {
  cv::Mat bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  if (jpeg_quality == 0) return write_image(file, bgr, false);
  // A frame that is shrunk from a camera's has colour at every pixel.
  write_image(file, bgr, false,
              {cv::IMWRITE_JPEG_QUALITY, jpeg_quality, cv::IMWRITE_JPEG_SAMPLING_FACTOR,
               cv::IMWRITE_JPEG_SAMPLING_FACTOR_444});
}

std::string yolo_lines(const std::vector<Detection>& objects, cv::Size2f image) {
  std::string lines;
  for (const Detection& object : objects) {
    const Box box = object.box.scaled(1 / image.width, 1 / image.height).within({0, 0, 1, 1});
    if (box.area() == 0) continue;
    lines += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", object.label, (box.left + box.right) / 2,
                         (box.top + box.bottom) / 2, box.width(), box.height());
  }
  return lines;
}

// Ultralytics needs both `train` and `val`. A JSON list is also YAML.
std::string yolo_description(const fs::path& folder, const std::vector<std::string>& classes) {
  std::string text;
  for (const std::string split : kSplitFolders) {
    if (split != "test") fs::create_directories(folder / split / "images");
    if (fs::exists(folder / split)) text += fmt::format("{0}: {0}/images\n", split);
  }
  return text + fmt::format("nc: {}\nnames: {}\n", classes.size(), nlohmann::json(classes).dump());
}

}  // namespace

std::string write_samples(const fs::path& folder, const DatasetDescription& description,
                          const SampleGroup& group) {
  const char* split = kSplitFolders.at(static_cast<size_t>(group.split));
  std::string rows;
  for (size_t i = 0; i < group.samples.size(); ++i) {
    const Sample& sample = group.samples[i];
    CV_Assert(sample.extras.size() == description.extra_columns.size());
    const std::string label = description.has_boxes ? "" : description.classes.at(sample.label);
    const std::string name = fmt::format("{:06}-{:04}", group.index, i);
    const std::string file = fmt::format("{}/{}/{}.{}", split, description.has_boxes ? "images" : label, name,
                                         description.jpeg_quality > 0 ? "jpg" : "png");
    if (description.has_boxes)
      write_file(folder / split / "labels" / (name + ".txt"), yolo_lines(sample.boxes, sample.rgb.size()),
                 false);
    if (!sample.crowds.empty())
      write_file(folder / split / kCrowdFolder / (name + ".txt"),
                 yolo_lines(sample.crowds, sample.rgb.size()), false);
    write_picture(folder / file, sample.rgb, description.jpeg_quality);
    if (!sample.depth_m.empty())
      write_image(folder / kDepthFolder / (name + ".png"), encode_depth(sample.depth_m), false);
    const Vec3& position = sample.position_m;
    const Vec3 angles = sample.roll_pitch_yaw_rad * 180 / kPi;
    rows += fmt::format("{},{},{},{},{},{},{},{:.3f},{:.3f},{:.3f},{:.2f},{:.2f},{:.2f}{}\n", csv_field(file),
                        csv_field(label), split, group.world_seed, group.index, csv_field(group.world_kind),
                        csv_field(sample.light), position.x(), position.y(), position.z(), angles.x(),
                        angles.y(), angles.z(), more_fields(sample.extras));
  }
  return rows;
}

DatasetWriter::DatasetWriter(fs::path folder, DatasetDescription description, bool overwrite)
    : folder_(std::move(folder)), description_(std::move(description)) {
  for (const std::string& name : description_.classes) {
    if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
      throw InputError("the class name '{}' cannot name a folder; leave out slashes and a leading dot", name);
    }
  }
  const fs::path description_file = folder_ / kDescriptionFile;
  const bool is_ours = fs::exists(description_file);
  if (is_ours && !overwrite && to_text(read_description(description_file)) != to_text(description_)) {
    throw InputError(
        "{} was collected with another seed or other settings (see {}); choose another --out, or "
        "pass --overwrite",
        folder_.string(), kDescriptionFile);
  }
  // The records go first, so that a kill leaves none that vouches for a removed image.
  for (const char* part : {kManifestFile, kYoloFile, kGroupFolder, kDepthFolder, kSplitFolders[0],
                           kSplitFolders[1], kSplitFolders[2]}) {
    if (!is_ours && fs::exists(folder_ / part)) {
      throw InputError("{} exists, and Whimbrel did not write it; choose another --out",
                       (folder_ / part).string());
    }
    if (overwrite) fs::remove_all(folder_ / part);
  }
  write_file(description_file, to_text(description_));
}

fs::path DatasetWriter::group_record(int index) const {
  return folder_ / kGroupFolder / fmt::format("{:010}.csv", index);
}

bool DatasetWriter::has_group(int index) const { return fs::exists(group_record(index)); }

void DatasetWriter::record(int index, const std::string& rows) const {
  write_file(group_record(index), rows, false);
}

size_t DatasetWriter::finish() const {
  std::vector<fs::path> records;
  std::error_code no_groups;
  for (const auto& entry : fs::directory_iterator(folder_ / kGroupFolder, no_groups)) {
    if (entry.path().extension() == ".csv") records.push_back(entry.path());
  }
  std::ranges::sort(records);
  std::string manifest =
      "file,class,split,world_seed,world_index,world_kind,light,x,y,z,roll_deg,pitch_deg,yaw_deg" +
      more_fields(description_.extra_columns) + "\n";
  for (const fs::path& record : records) manifest += read_file(record);
  if (description_.has_boxes)
    write_file(folder_ / kYoloFile, yolo_description(folder_, description_.classes));
  write_file(folder_ / kManifestFile, manifest);
  return std::ranges::count(manifest, '\n') - 1;
}

}  // namespace whimbrel
