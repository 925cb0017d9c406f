// Lays out a convolution as products, and packs its kernel for them.

#include <algorithm>
#include <bit>

#include "whimbrel/learn/cpu/convolution.h"

namespace whimbrel::cpu {
namespace {

constexpr int kGroupRows = 192;

}  // namespace

bool Convolution::supports(const Node& node, const Dimensions& input) {
  if (node.op != Node::Op::kConv && node.op != Node::Op::kGemm) return false;
  return node.groups == 1 ||
         (node.groups == input[0] && node.groups == node.shape[0] && node.groups % kColumnMultiple == 0);
}

Convolution::Convolution(const Node& node, const Dimensions& input, bool in_bfloat16)
    : in_bfloat16_(in_bfloat16), element_bytes_(in_bfloat16 ? 2 : 4), depthwise_(node.groups > 1) {
  const auto grid_of = [](const Dimensions& shape) {
    const bool is_map = shape.size() == 3;
    return Grid{static_cast<int>(shape[0]), static_cast<int>(is_map ? shape[1] : 1),
                static_cast<int>(is_map ? shape[2] : 1)};
  };
  in_ = grid_of(input);
  out_ = grid_of(node.shape);
  in_.border = node.padding;
  out_.border =
      std::max({0, (node.dilation * (node.kernel - 1) - node.padding + node.stride - 1) / node.stride,
                (in_.height - 1 + node.padding) / node.stride + 1 - out_.height,
                (in_.width - 1 + node.padding) / node.stride + 1 - out_.width});
  group_ = 2 * std::clamp(kGroupRows / (out_.height * out_.width), 1, 8);
  plan_forward(node);
  for (int phase = 0; phase < node.stride * node.stride; ++phase)
    backward_.push_back(plan_phase(node, phase / node.stride, phase % node.stride));
}

void Convolution::plan_forward(const Node& node) {
  const int taps = node.kernel * node.kernel;
  const int channels = depthwise_ ? 1 : in_.channels;
  forward_.columns = out_.channels;
  forward_.column_step = ptrdiff_t{channels} * taps;
  for (int tap = 0; tap < taps; ++tap) {
    const ptrdiff_t source = in_.bordered_index(0, tap / node.kernel * node.dilation - node.padding,
                                                tap % node.kernel * node.dilation - node.padding);
    for (ptrdiff_t channel = 0; channel < channels; ++channel)
      terms_.push_back({source + channel, channel * taps + tap});
  }
  set_terms(forward_, terms_);
  for (int sample = 0; sample < group_; ++sample) {
    for (int y = 0; y < out_.height; ++y) {
      for (int x = 0; x < out_.width; ++x) {
        forward_.out_rows.push_back(std::ssize(forward_.rows) * out_.channels * element_bytes_);
        forward_.rows.push_back(
            in_.bordered_index(sample, y * node.stride - in_.border, x * node.stride - in_.border) *
            element_bytes_);
      }
    }
  }
}

// The input pixels whose coordinates leave these remainders by the stride all meet the same taps.
Convolution::Plan Convolution::plan_phase(const Node& node, int phase_y, int phase_x) const {
  const int taps = node.kernel * node.kernel;
  Plan plan{.column_step = taps, .columns = in_.channels};
  std::vector<Term> terms;
  for (int tap = taps - 1; tap >= 0; --tap) {
    const int y = phase_y + node.padding - tap / node.kernel * node.dilation;
    const int x = phase_x + node.padding - tap % node.kernel * node.dilation;
    if (y % node.stride != 0 || x % node.stride != 0) continue;
    const ptrdiff_t source = out_.bordered_index(0, y / node.stride, x / node.stride);
    for (ptrdiff_t channel = 0; channel < (depthwise_ ? 1 : out_.channels); ++channel)
      terms.push_back({source + channel, channel * forward_.column_step + tap});
  }
  set_terms(plan, terms);
  for (int sample = 0; sample < group_; ++sample) {
    for (int y = phase_y; y < in_.height; y += node.stride) {
      for (int x = phase_x; x < in_.width; x += node.stride) {
        plan.rows.push_back(
            out_.bordered_index(sample, y / node.stride - out_.border, x / node.stride - out_.border) *
            element_bytes_);
        plan.out_rows.push_back((sample * in_.size() + (ptrdiff_t{y} * in_.width + x) * in_.channels) *
                                element_bytes_);
      }
    }
  }
  return plan;
}

// A word of bfloat16s covers two terms if they are neighbours, and otherwise one and a zero.
void Convolution::set_terms(Plan& plan, const std::vector<Term>& terms) const {
  for (size_t i = 0; i < terms.size(); ++i) {
    plan.inner.push_back(terms[i].source * element_bytes_);
    plan.weights.push_back(terms[i].weight);
    if (!in_bfloat16_ || depthwise_) continue;
    const bool has_neighbour = i + 1 < terms.size() && terms[i + 1].source == terms[i].source + 1;
    plan.weights.push_back(has_neighbour ? terms[++i].weight : -1);
  }
}

void Convolution::pack(Plan& plan, std::span<const float> kernel) const {
  const size_t words = plan.inner.size();
  const int width = depthwise_ ? plan.columns : panel_width(plan.columns);
  const bool in_pairs = plan.weights.size() > words;
  plan.packed.resize(words * width * ((plan.columns + width - 1) / width));
  // A cache line's worth of columns at a time, since this transposes.
  for (int first = 0; first < plan.columns; first += kColumnMultiple) {
    const int count = std::min(kColumnMultiple, plan.columns - first);
    const ptrdiff_t step = plan.column_step;
    for (size_t word = 0; word < words; ++word) {
      uint32_t* to = &plan.packed[(first / width * words + word) * width + first % width];
      const float* low = &kernel[first * step + plan.weights[in_pairs ? 2 * word : word]];
      if (!in_pairs) {
        for (int i = 0; i < count; ++i) to[i] = std::bit_cast<uint32_t>(low[i * step]);
      } else if (const ptrdiff_t second = plan.weights[2 * word + 1]; second < 0) {
        for (int i = 0; i < count; ++i) to[i] = rounded_to_bfloat16(low[i * step]);
      } else {
        const float* high = &kernel[first * step + second];
        for (int i = 0; i < count; ++i)
          to[i] = rounded_to_bfloat16(low[i * step]) | rounded_to_bfloat16(high[i * step]) << 16;
      }
    }
  }
}

void Convolution::load(std::span<const float> kernel, bool for_input_errors) {
  pack(forward_, kernel);
  if (!for_input_errors) return;
  for (Plan& plan : backward_) pack(plan, kernel);
}

}  // namespace whimbrel::cpu
