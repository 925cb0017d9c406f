#include "whimbrel/infer/model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/infer/detect.h"
#include "whimbrel/infer/model_file.h"
#include "whimbrel/infer/runtime.h"

namespace whimbrel {
namespace {

const Ort::Env& environment() {
  static const Ort::Env env = [] {
    Ort::Env made(ORT_LOGGING_LEVEL_FATAL, "whimbrel");
    made.DisableTelemetryEvents();
    return made;
  }();
  return env;
}

bool are_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace

Ort::Session open_session(const std::string& bytes, bool one_at_a_time) {
  const Ort::Env& env = environment();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);  // With one, there is no pool whose threads could spin.
  options.SetInterOpNumThreads(1);
  // The memory arena stays on: without it, aligned blocks fragment the heap by some 100 kB for each image.
  if (one_at_a_time) Ort::ThrowOnError(Ort::GetApi().AddFreeDimensionOverrideByName(options, "batch", 1));
  return {env, bytes.data(), bytes.size(), options};
}

struct Model::Session {
  Session(fs::path file_path, const ModelFile& file)
      : path(std::move(file_path)),
        info(parse_metadata(file.metadata, path.string())),
        runtime(open_session(file.bytes, info.kind != ModelInfo::Kind::kPolicy)),
        input_name(runtime.GetInputNames().at(0)),
        output_names(runtime.GetOutputNames()) {
    for (size_t i = 0; i < output_names.size(); ++i) {
      if (runtime.GetOutputTypeInfo(i).GetTensorTypeAndShapeInfo().GetElementType() !=
          ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
        refuse_damaged_model(path, "an output is not floats");
    }
    if (output_names.empty()) refuse_damaged_model(path, "it has no outputs");
  }

  // A detector's NaN would otherwise read as an empty scene.
  template <class Element>
  std::vector<Ort::Value> run(std::span<const Element> input, const std::vector<int64_t>& shape) const {
    std::vector<Ort::Value> outputs = run_session(runtime, input, shape, input_name, output_names);
    if (!std::ranges::all_of(outputs, are_finite, values_of))
      throw InputError("{} gives NaN or infinity; copy or train it again", path.string());
    return outputs;
  }

  std::vector<Ort::Value> run(const cv::Mat& rgb) const {
    CV_Assert(rgb.type() == CV_8UC3);
    cv::Mat input = resize_area(rgb, info.input_size);
    if (!input.isContinuous()) input = input.clone();
    return run<uint8_t>({input.data, 3 * input.total()}, {1, input.rows, input.cols, 3});
  }

  fs::path path;
  ModelInfo info;
  mutable Ort::Session runtime;  // Run is thread-safe, though not const.
  std::string input_name;
  std::vector<std::string> output_names;
};

int Prediction::best_class() const {
  return static_cast<int>(std::ranges::max_element(probabilities) - probabilities.begin());
}

Model::Model(const std::string& name_or_path) {
  const fs::path file = find_resource("models", name_or_path, ".onnx");
  try {
    session_ = std::make_shared<const Session>(file, ModelFile::read(file));
    // A trial run finds a damaged file on the ground, and takes the first run's delay out of the flight.
    const cv::Mat grey(info().input_size, CV_8UC3, cv::Scalar::all(128));
    if (info().kind == ModelInfo::Kind::kPolicy) {
      act(std::vector<float>(info().input_size.width));
    } else if (info().kind == ModelInfo::Kind::kDetector) {
      detect(grey);
    } else if (const size_t count = predict(grey).probabilities.size(); count != info().classes.size()) {
      throw InputError("{} names {} classes but predicts {}; train it again", file.string(),
                       info().classes.size(), count);
    }
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    refuse_damaged_model(file, error.what());
  }
}

const fs::path& Model::path() const { return session_->path; }
const ModelInfo& Model::info() const { return session_->info; }

bool Model::has_output(const std::string& name) const {
  return std::ranges::find(session_->output_names, name) != session_->output_names.end();
}

void Model::require(ModelInfo::Kind kind) const {
  if (info().kind == kind) return;
  const std::array names = {"an image classifier", "a control policy", "an object detector"};
  throw InputError("{} is {}, and this needs {}", path().string(), names.at(static_cast<size_t>(info().kind)),
                   names.at(static_cast<size_t>(kind)));
}

Prediction Model::predict(const cv::Mat& rgb) const {
  require(ModelInfo::Kind::kClassifier);
  std::vector<Ort::Value> outputs = session_->run(rgb);
  Prediction prediction;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = session_->output_names[i];
    const std::span<float> values = values_of(outputs[i]);
    if (name == "classes") {
      prediction.probabilities.assign(values.begin(), values.end());
      continue;
    }
    if (name == "values") {
      prediction.values.assign(values.begin(), values.end());
      continue;
    }
    const std::vector<int64_t> shape = outputs[i].GetTensorTypeAndShapeInfo().GetShape();
    if (name == "depth" && shape.at(1) != 2) refuse_damaged_model(path(), "its depth lacks two channels");
    const cv::Size grid(static_cast<int>(shape.at(3)), static_cast<int>(shape.at(2)));
    for (int64_t channel = 0; channel < shape[1]; ++channel) {
      prediction.maps[name].push_back(cv::Mat(grid, CV_32F, &values[channel * grid.area()]).clone());
    }
  }
  return prediction;
}

std::vector<Detection> Model::detect(const cv::Mat& rgb, float min_score) const {
  require(ModelInfo::Kind::kDetector);
  std::vector<Ort::Value> outputs = session_->run(rgb);
  std::vector<OutputMap> maps;
  for (Ort::Value& output : outputs) {
    const std::vector<int64_t> shape = output.GetTensorTypeAndShapeInfo().GetShape();
    if (info().anchors_px.size() % outputs.size() != 0 ||
        shape.at(1) != detector_channels(info().classes.size(), info().anchors_px.size(), outputs.size()))
      throw InputError("{}: its outputs do not fit its classes and anchors; train it again", path().string());
    maps.push_back(
        {values_of(output).data(), {static_cast<int>(shape.at(3)), static_cast<int>(shape.at(2))}});
  }
  return find_objects(slots_of(maps, info()), info(), rgb.size(), min_score);
}

std::vector<float> Model::act(std::span<const float> observations) const {
  require(ModelInfo::Kind::kPolicy);
  const int64_t features = info().input_size.width;
  const auto count = std::ssize(observations);
  if (count % features != 0) {
    throw InputError("{} takes {} numbers and was given {}; it is for another task", path().string(),
                     features, count);
  }
  if (!are_finite(observations)) throw InputError("{} was given NaN or infinity", path().string());
  std::vector<Ort::Value> outputs = session_->run(observations, {count / features, features});
  const std::span<float> actions = values_of(outputs.front());
  return {actions.begin(), actions.end()};
}

}  // namespace whimbrel
