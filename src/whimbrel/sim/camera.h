#pragma once

#include <opencv2/core/mat.hpp>

#include "whimbrel/core/pinhole.h"
#include "whimbrel/core/random.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {

// The default is a flawless camera with automatic exposure.
struct CameraOptions {
  Pinhole lens;
  double range_m = 1e5;  // Anything deeper than this is not drawn.
  bool auto_exposure = true;
  double exposure = 1;    // Multiplies the light, after any automatic exposure.
  double noise = 0;       // Standard deviation in grey levels at mid grey by day; it grows with the gain.
  double blur_px = 0;     // Standard deviation of the lens's blur.
  double shutter_s = 0;   // A turning camera smears the picture over this time.
  double vignette = 0;    // The share of light lost in the corners.
  int supersampling = 1;  // Samples per pixel, along each side.
};

struct Rendering {
  cv::Mat rgb;      // CV_8UC3
  cv::Mat depth_m;  // CV_32F, along the optical axis; +infinity for the sky. One per sample.
  cv::Mat objects;  // CV_32S, the index in `World::objects`; -1 for the sky. One per sample.
};

// Renders on all the threads that are free. The result depends only on the arguments.
// `light` is usually the world's own.
Rendering render(const Scene& scene, const Light& light, const Pose& X_WC, const CameraOptions& options,
                 Random noise = Random(0, "camera"), const Vec3& angular_velocity_C = Vec3::Zero());

}  // namespace whimbrel
