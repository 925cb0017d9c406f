#pragma once

// The model or set of models that finds objects. Beside NAME.onnx there may be a classifier
// NAME-environment.onnx, and a detector NAME-CLASS.onnx for any of its classes.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/pinhole.h"
#include "whimbrel/core/random.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/avoid/options.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel::avoid {

// Names the likeliest class, but changes only for one that has been clearly likelier for a while.
class SteadyChoice {
 public:
  size_t update(const std::vector<float>& probabilities);
  const std::vector<float>& smoothed() const { return smoothed_; }

 private:
  std::vector<float> smoothed_;
  size_t choice_ = 0;
};

class Eyes {
 public:
  // Throws InputError if the models cannot find objects, or do not suit the options.
  Eyes(const Model& model, const Options& options);

  Pinhole lens() const;

  // What to avoid, in the image's pixels. Empty if the image shows nothing at all.
  std::optional<std::vector<Detection>> look(const cv::Mat& rgb);

  // These two are of the last look.
  const std::string& name_of(const Detection& detection) const;
  std::vector<std::pair<std::string, float>> environments() const;

 private:
  void load_set();
  void check(const Model& model) const;
  const Model& chosen() const;

  Model general_;
  Options options_;
  std::optional<Model> classifier_;
  std::map<std::string, Model> by_environment_;
  SteadyChoice choice_;
  std::string environment_;
  int looks_ = 0;
  Random random_{0, "random boxes"};
};

}  // namespace whimbrel::avoid
