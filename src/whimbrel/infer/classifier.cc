#include "whimbrel/infer/classifier.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

#include "whimbrel/core/config.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/infer/model_file.h"
#include "whimbrel/infer/runtime.h"

namespace whimbrel {
namespace {

constexpr int kUsualSidePx = 224;

const std::map<ONNXTensorElementDataType, int> kDepths = {{ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, CV_8U},
                                                          {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16, CV_16F},
                                                          {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, CV_32F},
                                                          {ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE, CV_64F}};

struct Scaling {
  std::vector<double> mean;
  std::vector<double> deviation;
};

const std::map<std::string, Scaling> kScalings = {
    {"imagenet", {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}}},
    {"unit", {{0}, {1}}},
    {"signed", {{0.5}, {0.5}}},
    {"bytes", {{0}, {1.0 / 255}}}};

class ForeignNetwork {
 public:
  ForeignNetwork(Ort::Session session, const std::string& file, const ForeignSettings& settings,
                 bool is_ultralytics)
      : session_(std::move(session)), file_(file), bgr_(settings.bgr) {
    const Ort::TypeInfo input = session_.GetInputTypeInfo(0);
    shape_ = input.GetTensorTypeAndShapeInfo().GetShape();
    type_ = input.GetTensorTypeAndShapeInfo().GetElementType();
    const auto is_channels = [&](int axis) { return shape_[axis] == 3 || shape_[axis] == 1; };
    if (session_.GetInputCount() != 1 || shape_.size() != 4 || shape_[0] > 1 || !kDepths.contains(type_) ||
        !(is_channels(1) || is_channels(3)) || std::ranges::max(shape_) > kLargestInputSidePx) {
      throw InputError(
          "{} takes {} input(s), the first of shape {}; export it for one grey or RGB image of bytes or "
          "floats",
          file, session_.GetInputCount(), shape_);
    }
    shape_[0] = 1;
    for (int64_t& length : shape_) length = length > 0 ? length : settings.side_px.value_or(kUsualSidePx);
    planar_ = is_channels(1);
    choose_scaling(settings, is_ultralytics);
  }

  cv::Size size() const {
    return {static_cast<int>(shape_[planar_ ? 3 : 2]), static_cast<int>(shape_[planar_ ? 2 : 1])};
  }

  // The first output, as it comes.
  std::vector<float> run(const cv::Mat& rgb) const {
    cv::Mat pixels;
    cv::transform(cv::Mat_<cv::Vec3f>(resize_area(rgb, size())), pixels, scaling_);
    pixels = pixels.reshape(1, size().area());
    if (planar_) pixels = pixels.t();
    pixels.convertTo(pixels, kDepths.at(type_));
    const Ort::MemoryInfo memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    const Ort::Value input = Ort::Value::CreateTensor(memory, pixels.data, pixels.total() * pixels.elemSize(),
                                                      shape_.data(), shape_.size(), type_);
    const std::array names = {session_.GetInputNames().at(0), session_.GetOutputNames().at(0)};
    const std::array texts = {names[0].c_str(), names[1].c_str()};
    std::vector<Ort::Value> outputs =
        session_.Run(Ort::RunOptions(nullptr), texts.data(), &input, 1, &texts[1], 1);
    const Ort::TensorTypeAndShapeInfo output = outputs[0].GetTensorTypeAndShapeInfo();
    if (!kDepths.contains(output.GetElementType()) ||
        output.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8)
      throw InputError("{}: its first output is not floats; export it with the classes' scores first", file_);
    std::vector<float> scores;
    cv::Mat(1, static_cast<int>(output.GetElementCount()), kDepths.at(output.GetElementType()),
            outputs[0].GetTensorMutableRawData())
        .convertTo(scores, CV_32F);
    if (!cv::checkRange(scores)) throw InputError("{} gives NaN or infinity; check --normalise", file_);
    return scores;
  }

 private:
  // By default, what the framework that uses this layout usually feeds.
  void choose_scaling(const ForeignSettings& settings, bool is_ultralytics) {
    const auto channels = static_cast<int>(shape_[planar_ ? 1 : 3]);
    Scaling scaling{settings.mean.empty() ? std::vector{0.0} : settings.mean,
                    settings.deviation.empty() ? std::vector{1.0} : settings.deviation};
    if (settings.mean.empty() && settings.deviation.empty()) {
      std::string name = settings.normalisation;
      if (name.empty()) {
        name = kDepths.at(type_) == CV_8U                    ? "bytes"
               : planar_ && channels == 3 && !is_ultralytics ? "imagenet"
                                                             : "unit";
        log_warning(fmt::format("{} does not say how it scales pixels; taking --normalise {}", file_, name));
      }
      scaling = kScalings.at(name);
    }
    scaling_ = cv::Mat_<double>::zeros(channels, 4);
    for (int channel = 0; channel < channels; ++channel) {
      const auto own = [&](const std::vector<double>& values) { return values[channel % values.size()]; };
      const cv::Vec3d grey(0.299, 0.587, 0.114);
      for (int colour = 0; colour < 3; ++colour) {
        const double share = channels == 1 ? grey[colour] : colour == (bgr_ ? 2 - channel : channel) ? 1 : 0;
        scaling_(channel, colour) = share / (255 * own(scaling.deviation));
      }
      scaling_(channel, 3) = -own(scaling.mean) / own(scaling.deviation);
    }
  }

  mutable Ort::Session session_;  // Run is thread-safe, though not const.
  std::string file_;
  bool bgr_;
  bool planar_ = false;
  std::vector<int64_t> shape_;
  ONNXTensorElementDataType type_;
  cv::Mat_<double> scaling_;  // From RGB bytes and a one to the input's channels.
};

// Logits may look like probabilities on one image, but hardly on all of these.
bool gives_probabilities(const ForeignNetwork& network) {
  return std::ranges::all_of(
      std::array{cv::Scalar(0, 0, 0), cv::Scalar(255, 255, 255), cv::Scalar(255, 128, 0),
                 cv::Scalar(0, 64, 255)},
      [&](const cv::Scalar& colour) {
        const std::vector<float> scores = network.run(cv::Mat(network.size(), CV_8UC3, colour));
        const auto [least, most] = std::ranges::minmax(scores);
        return least >= 0 && most <= 1 && (scores.size() == 1 || std::abs(cv::sum(scores)[0] - 1) < 0.01);
      });
}

// A single score is that of the second of two classes.
std::vector<float> as_probabilities(std::vector<float> scores, bool are_logits) {
  if (scores.size() == 1) scores.insert(scores.begin(), are_logits ? 0 : 1 - scores[0]);
  if (!are_logits) return scores;
  const float most = std::ranges::max(scores);
  for (float& score : scores) score = std::exp(score - most);
  const float sum = std::accumulate(scores.begin(), scores.end(), 0.F);
  for (float& score : scores) score /= sum;
  return scores;
}

Classifier open_foreign(Ort::Session session, Metadata metadata, const fs::path& file,
                        const ForeignSettings& settings) {
  const bool is_ultralytics = metadata["author"] == "Ultralytics";
  const auto network =
      std::make_shared<const ForeignNetwork>(std::move(session), file, settings, is_ultralytics);
  ModelInfo info{.classes = settings.labels, .input_size = network->size()};
  if (info.classes.empty() && is_ultralytics) {
    const Config names = Config::parse(metadata["names"], file);
    for (const std::string& number : names.keys()) info.classes.push_back(names[number].text());
  }
  const size_t count = std::max<size_t>(2, network->run(cv::Mat::zeros(network->size(), CV_8UC3)).size());
  if (count != info.classes.size()) {
    throw InputError(
        "{} is not Whimbrel's; it gives scores for {} classes, and {} are named. Give their names in order, "
        "as "
        "--labels A,B or --labels FILE",
        file.string(), count, info.classes.size());
  }
  const bool are_logits =
      settings.outputs.empty() ? !gives_probabilities(*network) : settings.outputs == "logits";
  return {.path = file, .info = info, .predict = [network, are_logits](const cv::Mat& rgb) {
            return Prediction{as_probabilities(network->run(rgb), are_logits)};
          }};
}

}  // namespace

Classifier Classifier::of(const Model& model) {
  model.require(ModelInfo::Kind::kClassifier);
  return {model.path(), model.info(), model.has_output("depth"),
          [model](const cv::Mat& rgb) { return model.predict(rgb); }};
}

std::optional<Classifier> Classifier::foreign(const fs::path& file, const ForeignSettings& settings) {
  if (!fs::is_regular_file(file)) return std::nullopt;
  const ModelFile stored = ModelFile::read(file);
  if (stored.is_ours()) return std::nullopt;
  Ort::Session session(nullptr);
  try {
    session = open_session(stored.bytes, false);
  } catch (const Ort::Exception& error) {
    refuse_damaged_model(file, error.what());
  }
  try {
    return open_foreign(std::move(session), stored.metadata, file, settings);
  } catch (const Ort::Exception& error) {
    throw InputError("{} does not run as an image classifier; if its size is free, give --size ({})",
                     file.string(), error.what());
  }
}

}  // namespace whimbrel
