#include "whimbrel/infer/statistics.h"

#include <Eigen/Core>

#include "whimbrel/infer/runtime.h"

namespace whimbrel {

std::map<std::string, Statistics> measure_outputs(const std::string& bytes, std::span<const cv::Mat> images) {
  Ort::Session session = open_session(bytes, true);
  const std::vector<std::string> names = session.GetOutputNames();
  std::map<std::string, Statistics> all;
  for (const cv::Mat& image : images) {
    std::vector<Ort::Value> outputs =
        run_session<uint8_t>(session, {image.data, 3 * image.total()}, {1, image.rows, image.cols, 3},
                             session.GetInputNames().at(0), names);
    for (size_t i = 0; i < names.size(); ++i) {
      const std::span<float> values = values_of(outputs[i]);
      const int64_t channels = outputs[i].GetTensorTypeAndShapeInfo().GetShape().at(1);
      const auto maps = Eigen::ArrayXXf::Map(values.data(), std::ssize(values) / channels, channels);
      Statistics& own = all[names[i]];
      own.least = std::min(own.least, maps.minCoeff());
      own.most = std::max(own.most, maps.maxCoeff());
      own.channel_means.resize(channels);
      for (int64_t channel = 0; channel < channels; ++channel)
        own.channel_means[channel] += maps.col(channel).mean() / static_cast<double>(images.size());
    }
  }
  return all;
}

}  // namespace whimbrel
