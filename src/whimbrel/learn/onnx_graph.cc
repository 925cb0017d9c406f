#include "whimbrel/learn/onnx_graph.h"

#include "whimbrel/learn/local_contrast.h"

namespace whimbrel {
namespace {

using Op = Node::Op;

NodeWriter windowed(const NodeWriter& writer, const Node& node) {
  const int end = node.padding + node.end_padding;
  return writer.set("kernel_shape", Dimensions(2, node.kernel))
      .set("strides", Dimensions(2, node.stride))
      .set("pads", Dimensions{node.padding, node.padding, end, end});
}

std::string scalar(const GraphWriter& graph, const std::string& name, float value) {
  return graph.constant<float>(name, std::vector{value});
}

// Unlike `scalar`, it has no dimensions, which Clip asks for.
std::string bound(const GraphWriter& graph, const std::string& name, float value) {
  scalar(graph, name, value);
  graph.proto.mutable_initializer()->rbegin()->clear_dims();
  return name;
}

NodeWriter with_alpha(const NodeWriter& writer, float alpha) {
  writer.attribute("alpha", onnx::AttributeProto::FLOAT).set_f(alpha);
  return writer;
}

NodeWriter write_reshape(const GraphWriter& graph, const std::string& input, Dimensions shape,
                         const std::string& output) {
  shape.insert(shape.begin(), -1);
  return graph.node("Reshape", {input, graph.constant<int64_t>(output + "/shape", shape)}, output);
}

NodeWriter write_resize(const GraphWriter& graph, const std::string& input, float factor,
                        const std::string& output) {
  const std::string scales =
      graph.constant<float>(output + "/scales", std::vector<float>{1, 1, factor, factor});
  return graph.node("Resize", {input, "", scales}, output)
      .set("coordinate_transformation_mode", "asymmetric")
      .set("nearest_mode", "floor");
}

// As one long channel, the map is normalised as a whole.
NodeWriter write_standardise(const GraphWriter& graph, const std::string& input, const Node& node) {
  const auto name = [&](const char* part) { return node.name + "/" + part; };
  write_reshape(graph, input, {1, element_count(node.shape)}, name("row"));
  graph
      .node("InstanceNormalization",
            {name("row"), scalar(graph, name("gain"), 1), scalar(graph, name("bias"), 0)}, name("normalised"))
      .attribute("epsilon", onnx::AttributeProto::FLOAT)
      .set_f(kStandardiseEpsilon);
  return write_reshape(graph, name("normalised"), node.shape, node.name);
}

NodeWriter write_local_contrast(const GraphWriter& graph, const std::string& input, const Node& node) {
  using namespace local_contrast;
  int count = 0;
  const auto fresh = [&] { return node.name + "/" + std::to_string(++count); };
  const auto number = [&](float value) { return scalar(graph, fresh(), value); };
  const auto binary = [&](const char* type, const std::string& a, const std::string& b) {
    return graph.node(type, {a, b}, fresh()).proto.name();
  };
  const auto block_means = [&](const std::string& map) {
    return windowed(graph.node("AveragePool", {map}, fresh()), {.kernel = kBlock, .stride = kBlock})
        .proto.name();
  };
  // ONNX Runtime doubles a map twice in a fifth of the time that it takes to quadruple it.
  static_assert(kBlock == 4);
  const auto enlarged = [&](std::string map) {
    for (int i = 0; i < 2; ++i) map = write_resize(graph, map, 2, fresh()).proto.name();
    return map;
  };
  const std::string mean = block_means(input);
  const std::string square = block_means(binary("Mul", input, input));
  const std::string variances = binary("Sub", square, binary("Mul", mean, mean));
  const std::string variance =
      graph.node("ReduceMean", {variances}, fresh()).set("axes", Dimensions{1}).proto.name();
  const std::string floored = binary("Add", variance, number(kVarianceFloor));
  const std::string power = binary("Pow", floored, number(kPower));
  const std::string gain = binary("Mul", power, number(kDetailGain));
  const std::string offset = binary("Mul", binary("Sub", number(kMeanGain), gain), mean);
  return graph.node("Add", {binary("Mul", input, enlarged(gain)), enlarged(offset)}, node.name);
}

}  // namespace

NodeWriter write_node(const GraphWriter& graph, const Node& node, const std::vector<std::string>& inputs) {
  const auto write = [&](const char* type) { return graph.node(type, inputs, node.name); };
  switch (node.op) {
    case Op::kConv:
      return windowed(write("Conv"), node)
          .set("dilations", Dimensions(2, node.dilation))
          .set("group", node.groups);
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
    case Op::kLeakyRelu:
      return with_alpha(write("LeakyRelu"), kLeakySlope);
    case Op::kRelu6:
      return graph.node(
          "Clip", {inputs[0], bound(graph, node.name + "/low", 0), bound(graph, node.name + "/high", 6)},
          node.name);
    case Op::kHardSigmoid:
      return with_alpha(write("HardSigmoid"), 1.F / 6);
    case Op::kHardSwish:
      return write("HardSwish");
    case Op::kMultiply:
      return write("Mul");
    case Op::kMaxPool:
      return windowed(write("MaxPool"), node);
    case Op::kAveragePool:
      return windowed(write("AveragePool"), node);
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
    case Op::kStandardise:
      return write_standardise(graph, inputs[0], node);
    case Op::kLocalContrast:
      return write_local_contrast(graph, inputs[0], node);
    case Op::kReshape:
      return write_reshape(graph, inputs[0], node.shape, node.name);
    case Op::kResize:
      return write_resize(graph, inputs[0], static_cast<float>(node.stride), node.name);
  }
  throw std::logic_error("an operator has no ONNX form");
}

}  // namespace whimbrel
