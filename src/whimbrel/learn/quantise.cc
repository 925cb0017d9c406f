#include "whimbrel/learn/quantise.h"

#include <Eigen/Core>
#include <set>

#include "whimbrel/core/error.h"
#include "whimbrel/infer/statistics.h"
#include "whimbrel/learn/onnx_graph.h"

namespace whimbrel {
namespace {

using Names = std::vector<std::string>;
using Tensor = onnx::TensorProto;
using Ranges = std::map<std::string, Statistics>;

// AVX2 adds pairs of products in 16 bits, which larger weights would overflow. Depthwise kernels do not.
constexpr float kMostWeight = 63;
constexpr float kMostDepthwiseWeight = 127;
constexpr int kColours = 3;

Ranges measure_values(onnx::ModelProto model, std::span<const cv::Mat> images) {
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.clear_output();
  for (const onnx::NodeProto& node : graph.node()) {
    if (node.input(0) != graph.input(0).name()) graph.add_output()->set_name(node.output(0));
  }
  return measure_outputs(model.SerializeAsString(), images);
}

bool goes_without_saying(const onnx::AttributeProto& attribute) {
  const int64_t value = attribute.ints().empty() ? attribute.i() : std::ranges::max(attribute.ints());
  return attribute.name() == "kernel_shape" || value == (attribute.name() == "pads" ? 0 : 1);
}

// Writes the graph's nodes again. A value is held as floats, as bytes or as both, and is converted on demand.
class Rewriter {
 public:
  Rewriter(onnx::GraphProto& graph, Ranges ranges)
      : graph_{graph}, nodes_(graph.node().begin(), graph.node().end()), ranges_(std::move(ranges)) {
    graph.clear_node();
    for (const Tensor& tensor : graph.initializer()) stored_[tensor.name()] = &tensor;
  }

  // Returns whether anything was quantised.
  bool rewrite() {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const onnx::NodeProto& node = nodes_[i];
      if (node.op_type() == "Conv" && leads_only_to(i, "BatchNormalization")) {
        const size_t last = i + (leads_only_to(i + 1, "Relu") ? 2 : 1);  // A range from zero is a ReLU.
        write_convolution(node, nodes_[i + 1], nodes_[last].output(0));
        i = last;
      } else if (node.op_type() == "Add" && only_bytes_.contains(node.input(0))) {
        write_sum(node);
      } else if (node.op_type() == "Resize" && only_bytes_.contains(node.input(0))) {
        write_resize(node);
      } else {
        for (const std::string& input : node.input()) {
          if (only_bytes_.erase(input) > 0) graph_.node("DequantizeLinear", bytes_.at(input), input);
        }
        *graph_.proto.add_node() = node;
      }
    }
    // A runtime warns of each weight that no node reads.
    if (!folded_.empty()) graph_.node("Concat", folded_, "kept_for_training").set("axis", int64_t{0});
    for (onnx::NodeProto& node : *graph_.proto.mutable_node()) node.clear_name();  // Its output has the same.
    return !folded_.empty();
  }

 private:
  bool leads_only_to(size_t i, const std::string& type) const {
    const auto reads_it = [&](const auto& node) {
      return std::ranges::count(node.input(), nodes_[i].output(0));
    };
    return i + 1 < nodes_.size() && nodes_[i + 1].op_type() == type && reads_it(nodes_[i + 1]) > 0 &&
           std::ranges::count_if(nodes_, reads_it) == 1;
  }

  Eigen::ArrayXf floats(const std::string& name) const {
    const std::string& bytes = stored_.at(name)->raw_data();
    Eigen::ArrayXf values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(float));
    return values;
  }

  template <class Element>
  std::string constant(Tensor::DataType type, const Element* values, const Dimensions& shape) {
    Tensor added;
    added.set_data_type(type);
    added.mutable_dims()->Assign(shape.begin(), shape.end());
    added.set_raw_data(values, sizeof(Element) * element_count(shape));
    const auto [known, is_new] =
        constants_.emplace(added.SerializeAsString(), fmt::format("q{}", constants_.size()));
    added.set_name(known->second);
    if (is_new) *graph_.proto.add_initializer() = added;
    return known->second;
  }

  float step_of(const std::string& value) {
    if (stored_.contains(value))
      ranges_[value] = {std::min(floats(value).minCoeff(), 0.F), std::max(floats(value).maxCoeff(), 0.F)};
    return std::max(ranges_.at(value).most - ranges_.at(value).least, 1e-6F) / UINT8_MAX;
  }

  // The names of a value's bytes, their step and their zero.
  const Names& name_bytes(const std::string& value) {
    const float step = step_of(value);
    const auto zero = static_cast<uint8_t>(std::lround(-ranges_.at(value).least / step));
    return bytes_[value] = {value + "/q", constant(Tensor::FLOAT, &step, {}),
                            constant(Tensor::UINT8, &zero, {})};
  }

  const Names& as_bytes(const std::string& value, const std::string& floats_name) {
    if (bytes_.contains(value)) return bytes_[value];
    const Names& names = name_bytes(value);
    graph_.node("QuantizeLinear", {floats_name, names[1], names[2]}, names[0]);
    return names;
  }

  // ONNX Runtime's fast kernels take channels in fours.
  std::string with_fourth_channel(const std::string& name) {
    constexpr std::array<int64_t, 8> kPads = {0, 0, 0, 0, 0, 1, 0, 0};
    const std::string padded = fmt::format("{}/{}", name, graph_.proto.node_size());
    return graph_.node("Pad", {name, constant(Tensor::INT64, kPads.data(), {8})}, padded).proto.name();
  }

  // The graph itself rounds the float weights, which a runtime does once, on loading.
  void write_convolution(const onnx::NodeProto& conv, const onnx::NodeProto& norm,
                         const std::string& output) {
    const std::string& input = conv.input(0);
    const int64_t filters = stored_.at(conv.input(1))->dims(0);
    const int64_t fan = stored_.at(conv.input(1))->dims(1);
    const std::vector<double>& means = ranges_.at(input).channel_means;
    const int64_t groups = std::ssize(means) / fan;
    const Eigen::ArrayXXf weights = floats(conv.input(1)).reshaped(Eigen::AutoSize, filters);
    const Eigen::ArrayXf gain = floats(norm.input(1)) / (floats(norm.input(4)) + kBatchNormEpsilon).sqrt();
    const float most = fan == 1 && groups == filters ? kMostDepthwiseWeight : kMostWeight;
    const Eigen::ArrayXf steps =
        (weights.abs().colwise().maxCoeff().transpose() * gain.abs() / most).max(1e-7F);
    const Eigen::ArrayXf factors = gain / steps;
    Eigen::ArrayXf bias = (floats(norm.input(2)) - floats(norm.input(3)) * gain) / steps;
    // The bias makes up for what rounding the weights adds to the mean output.
    for (int64_t filter = 0; filter < filters; ++filter) {
      const Eigen::ArrayXf exact = weights.col(filter) * factors[filter];
      const int64_t first = filter / (filters / groups) * fan;
      for (int64_t i = 0; i < exact.size(); ++i)
        bias[filter] +=
            (exact[i] - std::rint(exact[i])) * static_cast<float>(means[first + i * fan / exact.size()]);
    }
    const Eigen::ArrayXi whole_bias = (bias / step_of(input)).round().max(-2e9F).min(2e9F).cast<int32_t>();

    const float one = 1;
    const std::vector<int8_t> zeros(filters);
    const std::string scaled = fmt::format("w{}", folded_.size());
    graph_.node("Mul", {conv.input(1), constant(Tensor::FLOAT, factors.data(), {filters, 1, 1, 1})}, scaled);
    graph_.node("QuantizeLinear",
                {scaled, constant(Tensor::FLOAT, &one, {}), constant(Tensor::INT8, zeros.data(), {})},
                scaled + "/q");
    const Names from = as_bytes(input, input);
    const Names to = name_bytes(output);
    const bool colours = fan == kColours && groups == 1;
    const Names inputs = {colours ? with_fourth_channel(from[0]) : from[0],
                          from[1],
                          from[2],
                          colours ? with_fourth_channel(scaled + "/q") : scaled + "/q",
                          constant(Tensor::FLOAT, steps.data(), {filters}),
                          constant(Tensor::INT8, zeros.data(), {filters}),
                          to[1],
                          to[2],
                          constant(Tensor::INT32, whole_bias.data(), {filters})};
    onnx::NodeProto& added = graph_.node("QLinearConv", inputs, to[0]).proto;
    for (const onnx::AttributeProto& attribute : conv.attribute()) {
      if (!goes_without_saying(attribute)) *added.add_attribute() = attribute;
    }
    only_bytes_.insert(output);
    folded_.insert(folded_.end(), norm.input().begin() + 1, norm.input().end());
  }

  // Standard ONNX has no sum of bytes; ONNX Runtime fuses these nodes into its own.
  void write_sum(const onnx::NodeProto& node) {
    const std::string& sum = node.output(0);
    const Names terms = {sum + "/first", sum + "/second"};
    for (const int i : {0, 1})
      graph_.node("DequantizeLinear", as_bytes(node.input(i), node.input(i)), terms[i]);
    as_bytes(sum, graph_.node("Add", terms, sum + "/sum").proto.name());
    only_bytes_.insert(sum);
  }

  void write_resize(const onnx::NodeProto& node) {
    const Names from = bytes_.at(node.input(0));
    const std::string& output = node.output(0);
    bytes_[output] = {output + "/q", from[1], from[2]};
    onnx::NodeProto& added = *graph_.proto.add_node() = node;
    added.set_input(0, from[0]);
    added.set_output(0, bytes_[output][0]);
    only_bytes_.insert(output);
  }

  GraphWriter graph_;
  std::vector<onnx::NodeProto> nodes_;
  Ranges ranges_;
  std::map<std::string, const Tensor*> stored_;
  std::map<std::string, std::string> constants_;  // Names by content, so that each is stored once.
  std::map<std::string, Names> bytes_;
  std::set<std::string> only_bytes_;
  Names folded_;
};

}  // namespace

std::string quantise(const Model& model, std::span<const cv::Mat> images) {
  onnx::ModelProto file;
  file.ParseFromString(read_file(model.path()));
  if (std::ranges::count(file.graph().node(), "QLinearConv", &onnx::NodeProto::op_type) > 0)
    throw InputError("{} is quantised already", model.path().string());
  Ranges ranges = measure_values(file, images);
  if (!Rewriter(*file.mutable_graph(), std::move(ranges)).rewrite())
    throw InputError("{} has no convolution with a batch norm to quantise", model.path().string());
  std::string bytes = file.SerializeAsString();
  measure_outputs(bytes, images.first(1));  // A graph that does not run is never written.
  return bytes;
}

}  // namespace whimbrel
