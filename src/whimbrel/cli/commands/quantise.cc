#include "whimbrel/learn/quantise.h"

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/layout.h"

namespace whimbrel {
namespace {

constexpr size_t kMostImages = 300;
constexpr size_t kFewestImages = 20;

class Quantise : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("MODEL", model_, "A classifier or a detector that `learn` or `train` wrote");
    arguments.path("--data", data_, "A folder of images like those that it will see, such as its data set");
    arguments.path("--out", out_, "The new ONNX file");
    arguments.overwrite(overwrite_);
    for (const char* name : {"MODEL", "--data", "--out"}) arguments.require(name);
  }

  Result run() override {
    refuse_overwrite(out_, overwrite_);
    const Model model(model_);
    if (model.info().kind == ModelInfo::Kind::kPolicy)
      throw InputError("{} is a control policy; only models of images are quantised", model.path().string());
    const std::vector<cv::Mat> images = sample_images(model.info().input_size);
    write_file(out_, quantise(model, images));
    return {
        {{"model", out_.string()}, {"samples", images.size()}},
        fmt::format("wrote {}, calibrated on {} images; compare it with `score` or `eval` before it flies",
                    out_.string(), images.size())};
  }

 private:
  std::vector<cv::Mat> sample_images(cv::Size size) const {
    std::vector<fs::path> files = list_images(data_);
    std::erase_if(files, [&](const fs::path& file) { return file.parent_path() == data_ / kDepthFolder; });
    if (files.size() < kFewestImages) {
      throw InputError("{} has {} images, which leave the ranges unsure; give at least {}", data_.string(),
                       files.size(), kFewestImages);
    }
    std::vector<cv::Mat> images(std::min(files.size(), kMostImages));
    for (size_t i = 0; i < images.size(); ++i)
      images[i] = resize_area(read_image(files[i * files.size() / images.size()]), size);
    return images;
  }

  std::string model_;
  fs::path data_;
  fs::path out_;
  bool overwrite_ = false;
};

const bool kRegistered = register_command<Quantise>(
    "quantise", "Make a model faster, by running it on 8-bit integers",
    "whimbrel quantise runs/avoid/model.onnx --data runs/avoid/data --out fast.onnx");

}  // namespace
}  // namespace whimbrel
