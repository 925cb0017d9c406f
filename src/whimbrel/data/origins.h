#pragma once

#include <span>
#include <string>
#include <vector>

#include "whimbrel/data/likeness.h"

namespace whimbrel {

// Where an image came from, as far as its name and its neighbours tell. Equal texts mean the same origin, and
// an empty one means that none is known.
struct Origin {
  std::string picture;  // Of Roboflow's NAME.rf.HASH and the like: the NAME that it is a changed copy of.
  std::string video;
  int64_t frame = 0;
};

// Files whose names differ only in their last number are a video if the name says so, or if each looks like
// the next. A camera's IMG_0001, IMG_0002 and so on usually do neither.
std::vector<Origin> trace_origins(const std::vector<std::string>& files, std::span<const Sketch> sketches);

}  // namespace whimbrel
