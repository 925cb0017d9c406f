#pragma once

#include "whimbrel/core/random.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {

constexpr double kSonarRangeM = 6;

// One ping of an ultrasonic sensor that looks along the body's x axis: the distance to the nearest echo
// within 15 degrees, or +infinity. A surface met at a glancing angle gives none, and one ping in twenty is
// lost.
double ping_forward(const Scene& scene, const Pose& X_WB, double noise_m, Random random);

}  // namespace whimbrel
