#include "whimbrel/learn/cpu/block.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "whimbrel/core/frames.h"
#include "whimbrel/core/random.h"
#include "whimbrel/learn/cpu/orthogonalise.h"

namespace whimbrel::cpu {
namespace {

using Numbers = std::vector<double>;

constexpr int kSamples = 5;

// A map as the kernels hold it.
struct Stored {
  Stored(size_t count, bool in_bfloat16) : width(in_bfloat16 ? 2 : 4), bytes(count * width) {}

  void set(size_t i, float value) {
    const uint32_t bits = std::bit_cast<uint32_t>(value) >> (32 - 8 * width);
    std::memcpy(&bytes[i * width], &bits, width);
  }

  Numbers numbers() const {
    Numbers all;
    for (size_t at = 0; at < bytes.size(); at += width) {
      uint32_t bits = 0;
      std::memcpy(&bits, &bytes[at], width);
      all.push_back(std::bit_cast<float>(bits << (32 - 8 * width)));
    }
    return all;
  }

  size_t width;
  std::vector<std::byte> bytes;
};

// The layer by its definition, in doubles.
Numbers convolve(const Network& network, const Numbers& x, const Numbers& weights) {
  const Node& node = network.nodes[0];
  const Dimensions& in = network.input;
  const Dimensions& out = node.shape;
  const int64_t reads = in[0] / node.groups;
  Numbers z(kSamples * element_count(out));
  for (int64_t i = 0; i < std::ssize(z); ++i) {
    const int64_t filter = i % out[0];
    const int64_t pixel = i / out[0];
    for (int64_t tap = 0; tap < int64_t{node.kernel} * node.kernel; ++tap) {
      const int64_t row =
          pixel / out[2] % out[1] * node.stride - node.padding + tap / node.kernel * node.dilation;
      const int64_t column = pixel % out[2] * node.stride - node.padding + tap % node.kernel * node.dilation;
      if (row < 0 || row >= in[1] || column < 0 || column >= in[2]) continue;
      const int64_t first =
          ((pixel / out[2] / out[1] * in[1] + row) * in[2] + column) * in[0] + (node.groups > 1 ? filter : 0);
      for (int64_t channel = 0; channel < reads; ++channel)
        z[i] += x[first + channel] * weights[(filter * reads + channel) * node.kernel * node.kernel + tap];
    }
  }
  return z;
}

Numbers run_layer(const Network& network, const Numbers& x, const Numbers& weights) {
  Numbers y = convolve(network, x, weights);
  const size_t channels = network.nodes[0].shape[0];
  const double rows = static_cast<double>(y.size()) / static_cast<double>(channels);
  const auto weight = [&](int parameter, size_t channel) {
    return weights[network.parameters[parameter].offset + channel];
  };
  for (size_t channel = 0; channel < channels; ++channel) {
    double mean = 0;
    double square = 0;
    for (size_t i = channel; i < y.size(); i += channels) mean += y[i] / rows, square += y[i] * y[i] / rows;
    for (size_t i = channel; i < y.size(); i += channels) {
      y[i] = network.parameters.size() == 2
                 ? y[i] + weight(1, channel)
                 : (y[i] - mean) / std::sqrt(square - mean * mean + kBatchNormEpsilon) * weight(1, channel) +
                       weight(2, channel);
      const Node::Op last = network.nodes.back().op;
      if (last == Node::Op::kRelu) y[i] = std::max(y[i], 0.0);
      if (last == Node::Op::kLeakyRelu) y[i] = std::max(y[i], 0.1 * y[i]);
      if (last == Node::Op::kRelu6) y[i] = std::clamp(y[i], 0.0, 6.0);
    }
  }
  return y;
}

double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double relative_error(const Numbers& found, const Numbers& expected) {
  return std::sqrt(std::abs(dot(found, found) - 2 * dot(found, expected) + dot(expected, expected)) /
                   dot(expected, expected));
}

// Against finite differences, at a spread of the `count` elements from `begin`.
template <class Loss>
double gradient_error(const Numbers& found, Numbers point, size_t begin, size_t count, Loss loss) {
  constexpr double kStep = 1e-6;
  const double here = loss(point);
  Numbers picked;
  Numbers expected;
  for (size_t pick = 0; pick < 12; ++pick) {
    const size_t i = begin + (pick == 0 ? count - 1 : (pick - 1) * 7919 % count);
    point[i] += kStep;
    expected.push_back((loss(point) - here) / kStep);
    point[i] -= kStep;
    picked.push_back(found[i]);
  }
  return relative_error(picked, expected);
}

void check(const std::string& layer, const Dimensions& input, bool in_bfloat16) {
  SCOPED_TRACE(fmt::format("{}, bfloat16 {}", layer, in_bfloat16));
  const Network network = Network::parse(
      Config::parse("layers: [{name: a, type: conv, " + layer + "}]\noutputs: [a]", ""), input, 0);
  Random random(1, "block");
  Weights weights = network.initial_weights(1);
  for (float& weight : std::span(weights).subspan(network.parameters[1].offset))
    weight = static_cast<float>(random.uniform(0.5, 3));
  const auto drawn = [&](const Dimensions& shape) {
    Stored map(kSamples * element_count(shape), in_bfloat16);
    for (size_t i = 0; i < map.bytes.size() / map.width; ++i)
      map.set(i, static_cast<float>(random.normal(0.3, 1)));
    return map;
  };
  const Dimensions& output = network.nodes[0].shape;
  const Stored x = drawn(input);
  const Stored y_errors = drawn(output);
  Stored z = drawn(output);
  Stored y = drawn(output);
  Stored x_errors = drawn(input);
  Weights gradient(weights.size(), NAN);
  std::optional<Block> found = Block::at(network, 0, in_bfloat16);
  if (!found) FAIL();
  Block& block = *found;
  ASSERT_EQ(block.node_count(), network.nodes.size());
  block.load(weights, true);
  const Block::Trace trace =
      block.forward(x.bytes.data(), kSamples, z.bytes.data(), y.bytes.data(), gradient);
  block.backward(trace, x.bytes.data(), kSamples, z.bytes.data(), y_errors.bytes.data(),
                 x_errors.bytes.data(), gradient);

  const Numbers exact(weights.begin(), weights.end());
  const Numbers errors = y_errors.numbers();
  EXPECT_LT(relative_error(y.numbers(), run_layer(network, x.numbers(), exact)), in_bfloat16 ? 0.01 : 1e-5);
  const double tolerance =
      in_bfloat16 ? 0.15 : 1e-3;  // Rounding moves a few values across the activation's bend.
  EXPECT_LT(
      gradient_error(x_errors.numbers(), x.numbers(), 0, x.numbers().size(),
                     [&](const Numbers& moved) { return dot(run_layer(network, moved, exact), errors); }),
      tolerance);
  for (const Parameter& parameter : network.parameters) {
    if (parameter.role == Parameter::Role::kStatistic) continue;
    EXPECT_LT(gradient_error(
                  {gradient.begin(), gradient.end()}, exact, parameter.offset, parameter.size(),
                  [&](const Numbers& moved) { return dot(run_layer(network, x.numbers(), moved), errors); }),
              tolerance)
        << parameter.name;
  }
}

TEST(Block, MatchesTheDefinitionAndItsSlopesOnEveryInstructionSet) {
  const std::vector<std::pair<std::string, Dimensions>> layers = {
      {"filters: 8, stride: 2, batch_norm: true, activation: relu", {3, 9, 7}},
      {"filters: 32, kernel: 4, stride: 4, batch_norm: true, activation: relu6", {3, 13, 10}},
      {"filters: 5, kernel: 1", {7, 17, 15}},
      {"filters: 80, kernel: 1, stride: 2, activation: leaky_relu", {18, 5, 4}},
      {"filters: 96, dilation: 2, batch_norm: true", {4, 5, 4}},
      {"filters: 3, kernel: 2, stride: 3, padding: valid", {70, 7, 6}},
      {"filters: 16, groups: 16, kernel: 5, stride: 2, batch_norm: true, activation: relu", {16, 7, 8}},
      {"filters: 32, groups: 32", {32, 12, 11}}};
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [layer, input] : layers) {
      check(layer, input, false);
      if (has_bfloat16()) check(layer, input, true);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Orthogonalise, KeepsTheSingularVectorsAndEvensOutTheValues) {
  for (const auto& [rows, columns] : {std::pair(5, 70), std::pair(70, 5), std::pair(80, 81)}) {
    for (const bool in_bfloat16 : {false, has_bfloat16()}) {
      Random random(2, "matrix");
      Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> matrix(rows, columns);
      for (float& value : matrix.reshaped()) value = static_cast<float>(random.normal(0, 0.1));
      matrix.diagonal().array() += 3;
      matrix.row(0) *= 4;
      const Eigen::MatrixXf before = matrix;
      orthogonalise({matrix.data(), static_cast<size_t>(matrix.size())}, rows, 2, in_bfloat16);
      const Eigen::MatrixXf tall = rows > columns ? Eigen::MatrixXf(matrix) : matrix.transpose();
      const Eigen::MatrixXf gram = tall.transpose() * tall / 4;
      EXPECT_GT(gram.diagonal().minCoeff(), 0.4);
      EXPECT_LT(gram.diagonal().maxCoeff(), 1.5);
      // A matrix times its own orthogonal factor's transpose is symmetric.
      const Eigen::MatrixXf product = before * matrix.transpose();
      EXPECT_LT((product - product.transpose()).norm(), 0.03 * product.norm());
    }
  }
}

}  // namespace
}  // namespace whimbrel::cpu
