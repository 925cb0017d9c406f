#include "whimbrel/link/camera/calibration.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/core/foreign_config.h"

namespace whimbrel {
namespace {

// Both ROS and OpenCV put a matrix's numbers under `data`.
Config numbers_of(const Config& matrix) { return matrix.is_list() ? matrix : matrix["data"]; }

}  // namespace

Calibration Calibration::load(const fs::path& file) {
  const Config config =
      load_foreign_config(file, {"image_width", "image_height", "camera_matrix", "distortion_model",
                                 "fisheye_model", "distortion_coefficients"});
  Calibration lens;
  lens.size = {config["image_width"].integer(8, 20'000), config["image_height"].integer(8, 20'000)};
  const Config matrix = numbers_of(config["camera_matrix"]);
  const cv::Matx33d k(matrix.numbers(9).data());
  if (k(0, 0) < 1 || k(1, 1) < 1 || k(2, 0) != 0 || k(2, 1) != 0 || k(2, 2) != 1) {
    matrix.fail("expected [fx, 0, cx, 0, fy, cy, 0, 0, 1], in pixels");
  }
  lens.matrix = k;

  if (const Config model = config["distortion_model"]) {
    const std::string name = model.choice({"plumb_bob", "rational_polynomial", "equidistant", "fisheye"});
    lens.fisheye = name == "equidistant" || name == "fisheye";
  }
  if (const Config flag = config["fisheye_model"]) lens.fisheye = flag.integer(0, 1) == 1;
  const Config distortion = numbers_of(config["distortion_coefficients"]);
  const size_t count = distortion.items().size();
  const auto counts = lens.fisheye ? std::vector<size_t>{4} : std::vector<size_t>{4, 5, 8, 12, 14};
  if (std::ranges::find(counts, count) == counts.end()) {
    distortion.fail(lens.fisheye ? "a fisheye lens has 4 coefficients"
                                 : "expected 4, 5, 8, 12 or 14 coefficients");
  }
  lens.distortion = distortion.numbers(count);
  return lens;
}

Calibration Calibration::ideal(const Pinhole& lens) {
  const double focal_px = lens.focal_px();
  return {.size = {lens.width, lens.height},
          .matrix = {focal_px, 0, 0.5 * (lens.width - 1), 0, focal_px, 0.5 * (lens.height - 1), 0, 0, 1}};
}

Calibration Calibration::scaled_to(cv::Size other) const {
  const double scale = static_cast<double>(other.width) / size.width;
  if (std::abs(scale * size.height - other.height) > 1) {
    throw InputError(
        "the camera gives {}x{} images but was calibrated at {}x{}, another shape; calibrate it at "
        "this size, or choose the size with --camera-size",
        other.width, other.height, size.width, size.height);
  }
  Calibration scaled = *this;
  scaled.size = other;
  scaled.matrix = cv::Matx33d(scale, 0, 0.5 * (scale - 1), 0, scale, 0.5 * (scale - 1), 0, 0, 1) * matrix;
  return scaled;
}

}  // namespace whimbrel
