#pragma once

// Each returns one image's loss, and replaces the slots' values by its gradient.

#include "whimbrel/data/boxes/collage.h"
#include "whimbrel/infer/detect.h"

namespace whimbrel {

// Each object is taught to the slots that already predict it best (Feng et al., 2021). They learn its edges
// by the generalised overlap, and a score that says how good their box is.
double aligned_loss(std::span<const Slot> slots, const Annotations& labels, int class_count,
                    float box_weight);

// YOLOv3's (Redmon and Farhadi, 2018): each object is taught to the anchor most like it, in the cell of its
// centre.
double anchor_loss(std::span<const Slot> slots, const Annotations& labels, int class_count);

}  // namespace whimbrel
