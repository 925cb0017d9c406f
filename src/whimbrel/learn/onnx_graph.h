#pragma once

// Helpers for building an ONNX graph. They stay out of other folders, since ONNX's headers are slow to
// compile.

#include <onnx/onnx-ml.pb.h>

#include "whimbrel/learn/network.h"

namespace whimbrel {

struct NodeWriter {
  const NodeWriter& set(const char* name, int64_t value) const {
    attribute(name, onnx::AttributeProto::INT).set_i(value);
    return *this;
  }
  const NodeWriter& set(const char* name, const Dimensions& values) const {
    attribute(name, onnx::AttributeProto::INTS).mutable_ints()->Assign(values.begin(), values.end());
    return *this;
  }
  const NodeWriter& set(const char* name, const char* text) const {
    attribute(name, onnx::AttributeProto::STRING).set_s(text);
    return *this;
  }
  onnx::AttributeProto& attribute(const char* name, onnx::AttributeProto::AttributeType type) const {
    onnx::AttributeProto& added = *proto.add_attribute();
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
                       const Dimensions& shape = {}) const {
    onnx::TensorProto& added = *proto.add_initializer();
    added.set_name(name);
    added.set_data_type(std::is_same_v<Element, float> ? onnx::TensorProto::FLOAT : onnx::TensorProto::INT64);
    for (const int64_t size : shape.empty() ? Dimensions{std::ssize(values)} : shape) added.add_dims(size);
    added.set_raw_data(values.data(), values.size_bytes());
    return name;
  }

  onnx::GraphProto& proto;
};

// Writes the ONNX operators that make the value `node.name`, and returns the last.
NodeWriter write_node(const GraphWriter& graph, const Node& node, const std::vector<std::string>& inputs);

}  // namespace whimbrel
