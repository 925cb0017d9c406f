#pragma once

// Where the camera stands when frames of stairs are collected.

#include <optional>

#include "whimbrel/core/pinhole.h"
#include "whimbrel/world/generate/stairs/building.h"
#include "whimbrel/world/scene.h"

namespace whimbrel::stairs {

struct View {
  std::string name;
  Pose X_WC;
  Pinhole lens;
};

// Through the vehicle's `lens` or, with this chance, through any camera with as many pixels, held as people
// hold one. `building` is empty for a world that is not a generated building. Throws InputError if the world
// has no room for a camera.
View draw_view(const Scene& scene, const Building& building, const Pinhole& lens, double handheld_share,
               Random random);

}  // namespace whimbrel::stairs
