#pragma once

#include <hwy/aligned_allocator.h>

#include "whimbrel/learn/cpu/kernels.h"
#include "whimbrel/learn/network.h"

namespace whimbrel::cpu {

// A convolution or a linear layer, and its two gradients. Any number of threads may call its const methods.
class Convolution {
 public:
  // All but grouped layers, of which only depthwise ones with a multiple of 16 channels.
  static bool supports(const Node& node, const Dimensions& input);

  Convolution(const Node& node, const Dimensions& input, bool in_bfloat16);

  // Takes a copy of the kernel, in the forms that `forward` and, if asked, `input_errors` read.
  void load(std::span<const float> kernel, bool for_input_errors);

  void forward(const std::byte* x, int samples, const Activation* activation, std::byte* z) const;
  void input_errors(const std::byte* z_errors, int samples, std::byte* x_errors) const;
  void kernel_gradient(const std::byte* x, const std::byte* z_errors, int samples,
                       std::span<float> gradient) const;

 private:
  // A map, and the zeros that are put around it.
  struct Grid {
    int channels = 0;
    int height = 1;
    int width = 1;
    int border = 0;

    ptrdiff_t size() const { return ptrdiff_t{channels} * height * width; }
    ptrdiff_t bordered_size() const {
      return ptrdiff_t{channels} * (height + 2 * border) * (width + 2 * border);
    }
    ptrdiff_t bordered_index(int sample, int y, int x) const {
      return sample * bordered_size() +
             ((y + border) * ptrdiff_t{width + 2 * border} + x + border) * channels;
    }
  };

  // An element of the source, from a row's own, and of the kernel, from a column's own.
  struct Term {
    ptrdiff_t source;
    ptrdiff_t weight;
  };

  // The operands of one product, for a group of samples.
  struct Plan {
    std::vector<ptrdiff_t> rows;
    std::vector<ptrdiff_t> out_rows;
    std::vector<ptrdiff_t> inner;
    std::vector<ptrdiff_t> weights;  // For each element of `inner`'s words; -1 is a zero.
    ptrdiff_t column_step = 0;
    int columns = 0;
    hwy::AlignedVector<uint32_t> packed;
  };

  void plan_forward(const Node& node);
  Plan plan_phase(const Node& node, int phase_y, int phase_x) const;
  void set_terms(Plan& plan, const std::vector<Term>& terms) const;
  void pack(Plan& plan, std::span<const float> kernel) const;
  const std::byte* bordered(const Grid& grid, const std::byte* map, int samples,
                            std::vector<std::byte>& room) const;
  void run(std::span<const Plan> plans, const Grid& from, const Grid& to, const std::byte* source,
           int samples, const Activation* activation, std::byte* out) const;
  void correlate(const std::byte* x, const std::byte* z_errors, int samples, float* sums) const;
  void correlate_channels(const std::byte* x, const std::byte* z_errors, int samples, float* sums) const;

  bool in_bfloat16_;
  ptrdiff_t element_bytes_;
  bool depthwise_;
  Grid in_;
  Grid out_;
  int group_ = 2;  // Samples that go through together: enough rows to reuse the kernel, and few enough to
                   // stay in cache.
  std::vector<Term> terms_;
  Plan forward_;
  std::vector<Plan> backward_;  // One for each phase of the stride.
};

}  // namespace whimbrel::cpu
