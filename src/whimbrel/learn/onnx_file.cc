#include "whimbrel/learn/onnx_file.h"

#include <cstring>

#include "whimbrel/core/error.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/learn/onnx_graph.h"

namespace whimbrel {
namespace {

using Tensor = onnx::TensorProto;

constexpr int kIrVersion = 8;
constexpr int kOperatorSet = 17;

void declare(onnx::ValueInfoProto& port, const std::string& name, Tensor::DataType type,
             const Dimensions& shape) {
  port.set_name(name);
  auto& tensor = *port.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const int64_t size : shape) tensor.mutable_shape()->add_dim()->set_dim_value(size);
}

// Returns the name of the normalised input.
std::string write_input(const GraphWriter& graph, const Dimensions& shape,
                        const Normalisation& normalisation) {
  std::string raw = "input";
  if (shape.size() == 3) {
    declare(*graph.proto.add_input(), raw, Tensor::UINT8, {shape[1], shape[2], shape[0]});
    graph.node("Transpose", {raw}, "input/planes").set("perm", {0, 3, 1, 2});
    raw = "input/floats";
    graph.node("Cast", {"input/planes"}, raw).set("to", Tensor::FLOAT);
  } else {
    declare(*graph.proto.add_input(), raw, Tensor::FLOAT, shape);
  }
  graph.node("Sub", {raw, graph.constant<float>("input.mean", normalisation.mean)}, "input/centred");
  graph.node("Mul", {"input/centred", graph.constant<float>("input.gain", normalisation.gain)},
             "input/scaled");
  return "input/scaled";
}

}  // namespace

std::string to_onnx(const Network& network, const Weights& weights, const Normalisation& normalisation,
                    const ModelInfo& info) {
  onnx::ModelProto model;
  model.set_ir_version(kIrVersion);
  model.add_opset_import()->set_version(kOperatorSet);
  model.set_producer_name("whimbrel");
  for (const auto& [key, value] : to_metadata(info)) {
    auto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  const GraphWriter graph{*model.mutable_graph()};
  graph.proto.set_name("network");
  for (const Parameter& parameter : network.parameters) {
    graph.constant(parameter.name, std::span(weights).subspan(parameter.offset, parameter.size()),
                   parameter.shape);
  }
  std::vector<std::string> values = {write_input(graph, network.input, normalisation)};
  for (const Node& node : network.nodes) {
    std::vector<std::string> inputs;
    inputs.reserve(node.inputs.size() + node.parameters.size());
    for (const int value : node.inputs) inputs.push_back(values[value]);
    for (const int parameter : node.parameters) inputs.push_back(network.parameters[parameter].name);
    write_node(graph, node, inputs);
    values.push_back(node.name);
  }
  for (const auto& [name, value] : network.outputs) {
    graph.node(name == "classes" ? "Softmax" : "Identity", {values[value]}, name);
    declare(*graph.proto.add_output(), name, Tensor::FLOAT, network.shape_of(value));
  }
  return model.SerializeAsString();
}

StoredModel read_onnx(const std::string& name_or_path) {
  const Model checked(name_or_path);
  onnx::ModelProto model;
  if (!model.ParseFromString(read_file(checked.path())))
    throw InputError("{} is not an ONNX file", checked.path().string());
  StoredModel stored{.info = checked.info()};
  for (const Tensor& tensor : model.graph().initializer()) {
    const Dimensions shape(tensor.dims().begin(), tensor.dims().end());
    const std::string& bytes = tensor.raw_data();
    if (tensor.data_type() != Tensor::FLOAT || bytes.size() != sizeof(float) * element_count(shape)) continue;
    std::vector<float> values(element_count(shape));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    stored.arrays[tensor.name()] = {shape, std::move(values)};
  }
  return stored;
}

}  // namespace whimbrel
