#pragma once

// ONNX Runtime's header is slow to compile, so this one stays inside the folder.

#include <onnxruntime_cxx_api.h>

#include <span>
#include <string>
#include <vector>

namespace whimbrel {

// It runs on the calling thread. A graph that is given `one_at_a_time` has its shapes worked out on loading.
Ort::Session open_session(const std::string& bytes, bool one_at_a_time);

template <class Element>
std::vector<Ort::Value> run_session(Ort::Session& session, std::span<const Element> input,
                                    const std::vector<int64_t>& shape, const std::string& input_name,
                                    const std::vector<std::string>& output_names) {
  static const Ort::MemoryInfo kMemory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  const Ort::Value tensor = Ort::Value::CreateTensor(kMemory, const_cast<Element*>(input.data()),
                                                     input.size(), shape.data(), shape.size());
  const char* input_text = input_name.c_str();
  std::vector<const char*> output_texts;
  output_texts.reserve(output_names.size());
  for (const std::string& name : output_names) output_texts.push_back(name.c_str());
  return session.Run(Ort::RunOptions(nullptr), &input_text, &tensor, 1, output_texts.data(),
                     output_texts.size());
}

inline std::span<float> values_of(Ort::Value& tensor) {
  return {tensor.GetTensorMutableData<float>(), tensor.GetTensorTypeAndShapeInfo().GetElementCount()};
}

}  // namespace whimbrel
