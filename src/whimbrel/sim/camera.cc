#include "whimbrel/sim/camera.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "whimbrel/sim/camera_tile.h"

namespace whimbrel {
namespace {

using Planes = std::array<cv::Mat, 3>;

constexpr size_t kMostLamps = 8;
constexpr double kMidGrey = 0.22;

int round_up(int value, int step) { return (value + step - 1) / step * step; }

// An image with room for whole tiles beyond its right and bottom edges.
cv::Mat padded(cv::Size size, int type) {
  const cv::Mat whole(round_up(size.height, Tile::kHeight), round_up(size.width, Tile::kWidth), type);
  return whole(cv::Rect({}, size));
}

// Isolated, so that a thread that waits here does not take up another flight or world meanwhile.
template <class Work>
void for_each_band(int rows, const Work& work) {
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(0, rows, Tile::kHeight, [&](int top) { work(top); }); });
}

void add_lamps(Shot& shot) {
  const Vec3 eye_W = shot.eye_W.cast<double>();
  shot.lamps = shot.light.lamps;
  std::ranges::stable_sort(shot.lamps, {}, [&](const Lamp& lamp) {
    return (lamp.position_W - eye_W).squaredNorm() / (lamp.intensity.sum() + 1e-6);
  });
  shot.lamps.resize(std::min(shot.lamps.size(), kMostLamps));
  for (const Lamp& lamp : shot.lamps) {
    const double distance = (lamp.position_W - eye_W).norm();
    const Vec3 towards = (lamp.position_W - eye_W).normalized();
    constexpr double kHousingM = 0.6;
    if (distance > kHousingM && shot.scene.cast(eye_W, towards, distance - kHousingM)) continue;
    const double off_beam = std::acos(std::clamp(-towards.dot(lamp.direction_W), -1.0, 1.0));
    const double in_beam = std::clamp(1 + 3 * (lamp.cone_half_angle_rad - off_beam), 0.05, 1.0);
    const double strength = lamp.glare * in_beam / (1 + distance * distance / 900);
    const Colour hue = lamp.intensity / (lamp.intensity.maxCoeff() + 1e-6F);
    shot.veils.push_back({towards.cast<float>(), hue * static_cast<float>(6 * std::sqrt(strength)),
                          static_cast<float>(1e-5 + 0.03 * strength * std::sqrt(strength))});
  }
  const Light& light = shot.light;
  if (!shot.scene.cast(eye_W, light.towards_sun, 1e4)) {
    shot.veils.push_back({light.towards_sun.cast<float>(), 0.35F * light.sun, 0.012F});
  }
}

template <class Pixels>
void store(const Pixels& pixels, int left, int top, cv::Mat& image) {
  for (int pixel = 0; pixel < Tile::kPixels; pixel += 4) {
    uint8_t* row = image.data + (top + Tile::row(pixel)) * image.step[0];
    std::memcpy(row + sizeof(pixels[0]) * (left + Tile::column(pixel)), &pixels[pixel],
                4 * sizeof(pixels[0]));
  }
}

// The lens's blur, dragged along the path that the picture's centre takes while the shutter is open.
cv::Mat blur_kernel(double blur_px, const Vec2& smear_px) {
  const double deviation = std::max(blur_px, 0.3);
  const int radius = std::min(12, static_cast<int>(std::ceil(2 * deviation + smear_px.norm() / 2)));
  cv::Mat_<float> kernel(2 * radius + 1, 2 * radius + 1, 0.F);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const Vec2 offset(x, y);
      const double along = std::clamp(offset.dot(smear_px) / (smear_px.squaredNorm() + 1e-9), -0.5, 0.5);
      kernel(y + radius, x + radius) = static_cast<float>(
          std::exp(-(offset - along * smear_px).squaredNorm() / (2 * deviation * deviation)));
    }
  }
  return kernel / cv::sum(kernel)[0];
}

void apply_optics(const CameraOptions& options, const Vec3& angular_velocity_C, Planes& planes) {
  const cv::Size size(options.lens.width, options.lens.height);
  const Vec2 smear_px =
      Vec2(angular_velocity_C.z(), -angular_velocity_C.y()) * options.shutter_s * options.lens.focal_px();
  const bool blurs = options.blur_px > 0.25 || smear_px.norm() > 0.5;
  const cv::Mat kernel = blurs ? blur_kernel(options.blur_px, smear_px) : cv::Mat();
  for (cv::Mat& plane : planes) {
    if (options.supersampling > 1) {
      cv::Mat smaller = padded(size, CV_32F);
      cv::resize(plane, smaller, size, 0, 0, cv::INTER_AREA);
      plane = smaller;
    }
    if (blurs) {
      cv::Mat blurred = padded(size, CV_32F);
      cv::filter2D(plane, blurred, -1, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
      plane = blurred;
    }
  }
}

// Like a real camera, it meters a sparse grid and makes up for only part of the difference: night stays dark.
double automatic_gain(const cv::Mat& green) {
  const int step = std::max(1, green.cols / 32);
  double sum = 0;
  int count = 0;
  for (int row = 0; row < green.rows; row += step) {
    for (int column = 0; column < green.cols; column += step, ++count) {
      sum += std::min(green.at<float>(row, column), 2.F);
    }
  }
  return std::clamp(std::pow(kMidGrey * count / (sum + 1e-6), 0.65), 0.3, 10.0);
}

}  // namespace

Rendering render(const Scene& scene, const Light& light, const Pose& X_WC, const CameraOptions& options,
                 Random noise, const Vec3& angular_velocity_C) {
  Pinhole rays = options.lens;
  rays.width *= options.supersampling;
  rays.height *= options.supersampling;
  const auto in_world = [&](const Vec3& v_C) { return Eigen::Vector3f((X_WC.rotation * v_C).cast<float>()); };
  Shot shot{.scene = scene,
            .light = light,
            .eye_W = X_WC.position.cast<float>(),
            .first_ray_W = in_world(rays.unproject(0.5, 0.5)),
            .ray_per_column_W = in_world(-Vec3::UnitY() / rays.focal_px()),
            .ray_per_row_W = in_world(-Vec3::UnitZ() / rays.focal_px()),
            .range_m = static_cast<float>(options.range_m)};
  add_lamps(shot);

  const cv::Size size(rays.width, rays.height);
  Rendering result{cv::Mat(options.lens.height, options.lens.width, CV_8UC3), padded(size, CV_32F),
                   padded(size, CV_32S)};
  Planes planes = {padded(size, CV_32F), padded(size, CV_32F), padded(size, CV_32F)};
  for_each_band(size.height, [&](int top) {
    Tile tile{};
    for (int left = 0; left < size.width; left += Tile::kWidth) {
      trace_tile(shot, left, top, std::min(Tile::kWidth, size.width - left), tile);
      light_tile(shot, tile);
      for (size_t i = 0; i < planes.size(); ++i) store(tile.colour[i], left, top, planes[i]);
      store(tile.depth_m, left, top, result.depth_m);
      store(tile.object, left, top, result.objects);
    }
  });

  if (light.occlusion_m > 0) shade_creases(light, result.depth_m, rays.focal_px(), planes);
  apply_optics(options, angular_velocity_C, planes);
  const double gain = options.auto_exposure ? automatic_gain(planes[1]) : 1;
  const Development development{static_cast<float>(gain * options.exposure),
                                static_cast<float>(options.vignette),
                                static_cast<float>(options.noise * std::sqrt(std::max(gain, 1.0))),
                                static_cast<uint32_t>(noise.bits())};
  for_each_band(result.rgb.rows, [&](int top) {
    develop_rows(planes, development, top, std::min(top + Tile::kHeight, result.rgb.rows), result.rgb);
  });
  return result;
}

}  // namespace whimbrel
