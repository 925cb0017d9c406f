#pragma once

// Splits of any list of image files that do not flatter a model. docs/training.md describes the method.

#include <string>
#include <vector>

namespace whimbrel {

// Which of `files` to hold out for validation: about `share` of each label (give an empty list if there are
// no labels). Copies of a picture (resized, recoloured, mirrored, Roboflow's NAME.rf.HASH), near-duplicates
// and the frames of one video stay on one side. Where that cannot be, as when a class is a single video, the
// end of the video is held out, and a warning says so. Each label keeps a training image. It reads every
// file, on all threads; one that cannot be read is never held out. The same files give the same answer. Files
// with the same text in `recordings`, if that is given and not empty, count as one video.
std::vector<bool> choose_validation(const std::vector<std::string>& files, const std::vector<int>& labels,
                                    double share = 0.2, const std::vector<std::string>& recordings = {});

// How many of `held_out` are copies or near-duplicates of an image in `train`, or frames of the same video.
// If any are, a warning gives the count and an example, and calls the split `split_name`.
size_t report_leaks(const std::vector<std::string>& train, const std::vector<std::string>& held_out,
                    const std::string& split_name);

}  // namespace whimbrel
