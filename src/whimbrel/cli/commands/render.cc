#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "whimbrel/cli/commands/view_options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"

namespace whimbrel {
namespace {

constexpr int kSmoothing = 3;

class Render : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    view_.declare(arguments);
    arguments.path("--out", out_, "The picture, such as frame.png");
    arguments.path("--depth", depth_,
                   "A TIFF of depth along the optical axis: float32 metres, infinite for sky");
    arguments.path("--ids", ids_, "A TIFF of object ids: int32, -1 for sky");
    arguments.flag("--smooth", smooth_, "Average nine samples for each pixel of the picture");
    arguments.overwrite(overwrite_);
    arguments.require("--out");
  }

  Result run() override {
    check_outputs();
    CameraOptions camera{.lens = view_.lens()};
    if (smooth_ && std::max(camera.lens.width, camera.lens.height) > kLongestViewSide / kSmoothing)
      throw InputError("--size: with --smooth, a side may have {} pixels at most",
                       kLongestViewSide / kSmoothing);
    const Scene scene(view_.open());
    const Rendering frame = render(scene, scene.world().light, view_.X_WC(), camera);
    camera.supersampling = kSmoothing;
    cv::Mat bgr;
    cv::cvtColor(smooth_ ? render(scene, scene.world().light, view_.X_WC(), camera).rgb : frame.rgb, bgr,
                 cv::COLOR_RGB2BGR);
    write_image(out_, bgr);
    if (!depth_.empty()) write_image(depth_, frame.depth_m);
    Result result{{{"file", out_.string()}, {"width", bgr.cols}, {"height", bgr.rows}},
                  "wrote " + out_.string()};
    if (!ids_.empty()) {
      write_image(ids_, frame.objects);
      for (const Object& object : scene.world().objects) result.json["objects"].push_back(object.name);
    }
    return result;
  }

 private:
  void check_outputs() const {
    if (!out_.has_extension() || !cv::haveImageWriter(out_.string())) {
      throw InputError("--out: '{}' is not an image's name; end it in .png or .jpg", out_.string());
    }
    for (const fs::path& tiff : {depth_, ids_}) {
      if (!tiff.empty() && tiff.extension() != ".tiff" && tiff.extension() != ".tif") {
        throw InputError("'{}' must end in .tiff, which can hold 32-bit values", tiff.string());
      }
    }
    std::set<fs::path> files;
    for (const fs::path& path : {out_, depth_, ids_}) {
      if (path.empty()) continue;
      refuse_overwrite(path, overwrite_);
      if (!files.insert(fs::weakly_canonical(fs::absolute(path))).second)
        throw InputError("'{}' is named twice; give --out, --depth and --ids a file each", path.string());
    }
  }

  ViewOptions view_;
  fs::path out_;
  fs::path depth_;
  fs::path ids_;
  bool smooth_ = false;
  bool overwrite_ = false;
};

const bool kRegistered = register_command<Render>(
    "render", "Draw one camera frame", "whimbrel render --world town --pose -60,0,8,0,5,0 --out town.png");

}  // namespace
}  // namespace whimbrel
