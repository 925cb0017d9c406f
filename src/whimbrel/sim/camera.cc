#include "whimbrel/sim/camera.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "whimbrel/sim/camera_tile.h"
#include "whimbrel/world/without_ipp.h"

namespace whimbrel {
namespace {

constexpr size_t kMostLamps = 8;
constexpr double kMidGrey = 0.22;

int round_up(int value, int step) { return (value + step - 1) / step * step; }

// Pictures with room for whole vectors to the right and whole blocks below. They share one allocation, which
// the allocator then keeps for the next frame; fresh pages would cost as much as the drawing.
template <size_t kCount>
std::array<cv::Mat, kCount> padded(cv::Size size, int type) {
  const int rows = round_up(size.height, 4);
  const cv::Mat whole(rows * static_cast<int>(kCount), round_up(size.width, 16), type);
  std::array<cv::Mat, kCount> pictures;
  for (size_t i = 0; i < kCount; ++i) pictures[i] = whole({{0, static_cast<int>(i) * rows}, size});
  return pictures;
}

// Isolated, so that a thread that waits here does not take up another flight or world meanwhile.
template <class Work>
void in_parallel(int count, const Work& work) {
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, work); });
}

void add_lamps(const Scene& scene, Shot& shot) {
  const Vec3 eye_W = shot.eye_W.cast<double>();
  std::vector<Lamp> lamps = shot.light.lamps;
  std::ranges::stable_sort(lamps, {}, [&](const Lamp& lamp) {
    return (lamp.position_W - eye_W).squaredNorm() / (lamp.intensity.sum() + 1e-6);
  });
  lamps.resize(std::min(lamps.size(), kMostLamps));
  for (const Lamp& lamp : lamps) {
    shot.lamps.push_back({lamp.position_W.cast<float>(), lamp.intensity, lamp.direction_W.cast<float>(),
                          static_cast<float>(std::cos(std::min(lamp.cone_half_angle_rad, kPi)))});
    const double distance = (lamp.position_W - eye_W).norm();
    const Vec3 towards = (lamp.position_W - eye_W).normalized();
    constexpr double kHousingM = 0.6;
    if (distance > kHousingM && scene.cast(eye_W, towards, distance - kHousingM)) continue;
    const double off_beam = std::acos(std::clamp(-towards.dot(lamp.direction_W), -1.0, 1.0));
    const double in_beam = std::clamp(1 + 3 * (lamp.cone_half_angle_rad - off_beam), 0.05, 1.0);
    const double strength = lamp.glare * in_beam / (1 + distance * distance / 900);
    const Colour hue = lamp.intensity / (lamp.intensity.maxCoeff() + 1e-6F);
    shot.veils.push_back({towards.cast<float>(), hue * static_cast<float>(6 * std::sqrt(strength)),
                          static_cast<float>(1e-5 + 0.03 * strength * std::sqrt(strength))});
  }
  const Light& light = shot.light;
  if (!scene.cast(eye_W, light.towards_sun, 1e4)) {
    shot.veils.push_back({light.towards_sun.cast<float>(), 0.35F * light.sun, 0.012F});
  }
}

void draw_tile(const Shot& shot, const cv::Rect& pixels, Planes& planes, Rendering& result) {
  thread_local const auto kTile = std::make_unique<Tile>();
  Tile& tile = *kTile;
  tile.pixels = pixels;
  Eigen::Matrix3d place_to_pixel = Eigen::Matrix3d::Identity();
  place_to_pixel.col(2) << pixels.x + 0.5 * Tile::kSide, pixels.y + 0.5 * Tile::kSide, 1;
  tile.place_to_ray_W = (shot.pixel_to_ray_W * place_to_pixel).cast<float>();
  find_faces(shot, tile);
  find_surfaces(tile);
  if (shot.light.shadows && shot.light.sun.maxCoeff() > 0) cast_shadows(shot, tile);
  light_tile(shot, tile, planes, result.depth_m, result.objects);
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

void apply_optics(const CameraOptions& options, const Vec3& angular_velocity_C, Planes& planes,
                  Planes spares) {
  const cv::Size size(options.lens.width, options.lens.height);
  const Vec2 smear_px =
      Vec2(angular_velocity_C.z(), -angular_velocity_C.y()) * options.shutter_s * options.lens.focal_px();
  const bool blurs = options.blur_px > 0.25 || smear_px.norm() > 0.5;
  const WithoutIpp quicker;
  const cv::Mat kernel = blurs ? blur_kernel(options.blur_px, smear_px) : cv::Mat();
  for (size_t i = 0; i < planes.size(); ++i) {
    const auto replace = [&](const auto& filter) {
      cv::Mat filtered = spares[i]({{}, size});
      filter(filtered);
      spares[i] = std::exchange(planes[i], filtered);
    };
    if (options.supersampling > 1)
      replace([&](cv::Mat& to) { cv::resize(planes[i], to, size, 0, 0, cv::INTER_AREA); });
    if (blurs) {
      replace([&](cv::Mat& to) {
        cv::filter2D(planes[i], to, -1, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
      });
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
  Eigen::Matrix3d pixel_to_ray_C;
  pixel_to_ray_C << -Vec3::UnitY() / rays.focal_px(), -Vec3::UnitZ() / rays.focal_px(),
      rays.unproject(0.5, 0.5);
  Shot shot{.scene = scene.tree(),
            .light = light,
            .eye_W = X_WC.position.cast<float>(),
            .pixel_to_ray_W = X_WC.rotation * pixel_to_ray_C,
            .range_m = static_cast<float>(options.range_m)};
  add_lamps(scene, shot);

  const cv::Rect frame(0, 0, rays.width, rays.height);
  Rendering result{cv::Mat(options.lens.height, options.lens.width, CV_8UC3),
                   padded<1>(frame.size(), CV_32F)[0], padded<1>(frame.size(), CV_32S)[0]};
  const auto pictures = padded<6>(frame.size(), CV_32F);
  Planes planes = {pictures[0], pictures[1], pictures[2]};
  const int across = round_up(frame.width, Tile::kSide) / Tile::kSide;
  in_parallel(across * (round_up(frame.height, Tile::kSide) / Tile::kSide), [&](int i) {
    const cv::Rect square(i % across * Tile::kSide, i / across * Tile::kSide, Tile::kSide, Tile::kSide);
    draw_tile(shot, square & frame, planes, result);
  });

  if (light.occlusion_m > 0) shade_creases(light, result.depth_m, rays.focal_px(), planes);
  apply_optics(options, angular_velocity_C, planes, {pictures[3], pictures[4], pictures[5]});
  const double gain = options.auto_exposure ? automatic_gain(planes[1]) : 1;
  const Development development{static_cast<float>(gain * options.exposure),
                                static_cast<float>(options.vignette),
                                static_cast<float>(options.noise * std::sqrt(std::max(gain, 1.0))),
                                static_cast<uint32_t>(noise.bits())};
  constexpr int kBand = 16;
  in_parallel(round_up(result.rgb.rows, kBand) / kBand, [&](int i) {
    develop_rows(planes, development, {i * kBand, std::min((i + 1) * kBand, result.rgb.rows)}, result.rgb);
  });
  return result;
}

}  // namespace whimbrel
