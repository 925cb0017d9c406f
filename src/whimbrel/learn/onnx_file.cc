#include "whimbrel/learn/onnx_file.h"

#include <onnx/onnx_pb.h>

#include <cstring>

#include "whimbrel/core/error.h"
#include "whimbrel/infer/model.h"

namespace whimbrel {
namespace {

using Op = Node::Op;
using Attribute = onnx::AttributeProto;
using Tensor = onnx::TensorProto;

constexpr int kIrVersion = 8;
constexpr int kOperatorSet = 17;

struct NodeWriter {
  const NodeWriter& set(const char* name, int64_t value) const {
    attribute(name, Attribute::INT).set_i(value);
    return *this;
  }
  const NodeWriter& set(const char* name, const Shape& values) const {
    attribute(name, Attribute::INTS).mutable_ints()->Assign(values.begin(), values.end());
    return *this;
  }
  const NodeWriter& set(const char* name, const char* text) const {
    attribute(name, Attribute::STRING).set_s(text);
    return *this;
  }
  Attribute& attribute(const char* name, Attribute::AttributeType type) const {
    Attribute& added = *proto.add_attribute();
    added.set_name(name);
    added.set_type(type);
    return added;
  }

  onnx::NodeProto& proto;
};

struct GraphWriter {
  NodeWriter node(const char* type, const std::vector<std::string>& inputs, const std::string& output) const {
    onnx::NodeProto& added = *proto.add_node();
    added.set_op_type(type);
    added.set_name(output);
    added.mutable_input()->Assign(inputs.begin(), inputs.end());
    added.add_output(output);
    return {added};
  }

  template <class Element>
  std::string constant(const std::string& name, std::span<const Element> values,
                       const Shape& shape = {}) const {
    Tensor& added = *proto.add_initializer();
    added.set_name(name);
    added.set_data_type(std::is_same_v<Element, float> ? Tensor::FLOAT : Tensor::INT64);
    for (const int64_t size : shape.empty() ? Shape{std::ssize(values)} : shape) added.add_dims(size);
    added.set_raw_data(values.data(), values.size_bytes());
    return name;
  }

  onnx::GraphProto& proto;
};

void declare(onnx::ValueInfoProto& port, const std::string& name, Tensor::DataType type, const Shape& shape) {
  port.set_name(name);
  auto& tensor = *port.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const int64_t size : shape) tensor.mutable_shape()->add_dim()->set_dim_value(size);
}

// Returns the name of the normalised input.
std::string write_input(const GraphWriter& graph, const Shape& shape, const Normalisation& normalisation) {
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

NodeWriter write_node(const GraphWriter& graph, const Node& node, std::vector<std::string> inputs) {
  const auto write = [&](const char* type) { return graph.node(type, inputs, node.name); };
  const auto windowed = [&](const char* type) {
    return write(type)
        .set("kernel_shape", Shape(2, node.kernel))
        .set("strides", Shape(2, node.stride))
        .set("pads", Shape(4, node.padding));
  };
  switch (node.op) {
    case Op::kConv:
      return windowed("Conv").set("dilations", Shape(2, node.dilation)).set("group", node.groups);
    case Op::kBatchNorm:
      return write("BatchNormalization");
    case Op::kGemm:
      return write("Gemm").set("transB", 1);
    case Op::kRelu:
      return write("Relu");
    case Op::kTanh:
      return write("Tanh");
    case Op::kSigmoid:
      return write("Sigmoid");
    case Op::kMaxPool:
      return windowed("MaxPool");
    case Op::kAveragePool:
      return windowed("AveragePool");
    case Op::kGlobalAveragePool:
      return write("GlobalAveragePool");
    case Op::kFlatten:
      return write("Flatten");
    case Op::kDropout:
      return write("Identity");
    case Op::kAdd:
      return write("Add");
    case Op::kConcat:
      return write("Concat").set("axis", 1);
    case Op::kDepthToSpace:
      return write("DepthToSpace").set("blocksize", node.stride).set("mode", "CRD");
    case Op::kStandardise: {
      // As one long channel, the map is normalised as a whole.
      const std::string row = node.name + "/row";
      const std::string normalised = node.name + "/normalised";
      graph.node("Reshape", {inputs[0], graph.constant<int64_t>(row + "/shape", Shape{0, 1, -1})}, row);
      graph.node("InstanceNormalization", {row, graph.constant<float>(node.name + "/gain", std::vector{1.F}),
                 graph.constant<float>(node.name + "/bias", std::vector{0.F})}, normalised)
          .attribute("epsilon", Attribute::FLOAT).set_f(kStandardiseEpsilon);
      inputs = {normalised};
      [[fallthrough]];
    }
    case Op::kReshape: {
      Shape shape = node.shape;
      shape.insert(shape.begin(), -1);
      inputs.push_back(graph.constant<int64_t>(node.name + "/shape", shape));
      return write("Reshape");
    }
    case Op::kResize: {
      const auto factor = static_cast<float>(node.stride);
      inputs.insert(inputs.end(), {"", graph.constant<float>(node.name + "/scales",
                                                             std::vector<float>{1, 1, factor, factor})});
      return write("Resize").set("coordinate_transformation_mode", "asymmetric").set("nearest_mode", "floor");
    }
  }
  throw std::logic_error("an operator has no ONNX form");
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
    const Shape shape(tensor.dims().begin(), tensor.dims().end());
    const std::string& bytes = tensor.raw_data();
    if (tensor.data_type() != Tensor::FLOAT || bytes.size() != sizeof(float) * element_count(shape)) continue;
    std::vector<float> values(element_count(shape));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    stored.arrays[tensor.name()] = {shape, std::move(values)};
  }
  return stored;
}

}  // namespace whimbrel
