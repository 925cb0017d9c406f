#include "whimbrel/learn/cpu/convolution.h"

#include <algorithm>
#include <cstring>

namespace whimbrel::cpu {
namespace {

// So many rows of one operand stay in cache while the other passes by.
constexpr size_t kChunkRows = 192;

Offsets chunk_of(Offsets all, size_t begin, size_t end) {
  return all.subspan(begin, std::min(kChunkRows, end - begin));
}

}  // namespace

// With an odd number of channels, the last word reaches one element past the map.
const std::byte* Convolution::bordered(const Grid& grid, const std::byte* map, int samples,
                                       std::vector<std::byte>& room) const {
  if (grid.border == 0 && grid.channels % 2 == 0) return map;
  room.resize((group_ * grid.bordered_size() + 1) * element_bytes_);
  const ptrdiff_t line = element_bytes_ * grid.width * grid.channels;
  for (int sample = 0; sample < samples; ++sample) {
    for (int y = 0; y < grid.height; ++y, map += line)
      std::memcpy(&room[grid.bordered_index(sample, y, 0) * element_bytes_], map, line);
  }
  return room.data();
}

void Convolution::run(std::span<const Plan> plans, const Grid& from, const Grid& to, const std::byte* source,
                      int samples, const Activation* activation, std::byte* out) const {
  std::vector<std::byte> room;
  for (int first = 0; first < samples; first += group_) {
    const int count = std::min(group_, samples - first);
    const std::byte* left = bordered(from, source + first * from.size() * element_bytes_, count, room);
    for (const Plan& plan : plans) {
      const size_t rows = plan.rows.size() / group_ * count;
      const int width = depthwise_ ? plan.columns : panel_width(plan.columns);
      for (size_t row = 0; row < rows; row += kChunkRows) {
        (depthwise_ ? multiply_depthwise : multiply)({.in_bfloat16 = in_bfloat16_,
                                                      .left = left,
                                                      .rows = chunk_of(plan.rows, row, rows),
                                                      .inner = plan.inner,
                                                      .right = plan.packed.data(),
                                                      .right_step = width,
                                                      .panel_step = width * std::ssize(plan.inner),
                                                      .columns = plan.columns,
                                                      .out = out + first * to.size() * element_bytes_,
                                                      .out_rows = chunk_of(plan.out_rows, row, rows),
                                                      .activation = activation});
      }
    }
  }
}

void Convolution::forward(const std::byte* x, int samples, const Activation* activation, std::byte* z) const {
  run({&forward_, 1}, in_, out_, x, samples, activation, z);
}

void Convolution::input_errors(const std::byte* z_errors, int samples, std::byte* x_errors) const {
  run(backward_, out_, in_, z_errors, samples, nullptr, x_errors);
}

// The sum runs over pixels here, so a word of bfloat16s holds the same pixel of two samples.
void Convolution::correlate(const std::byte* x, const std::byte* z_errors, int samples, float* sums) const {
  const int per_word = in_bfloat16_ ? 2 : 1;
  const ptrdiff_t pixels = ptrdiff_t{out_.height} * out_.width;
  const ptrdiff_t stride = padded(out_.channels);
  std::vector<ptrdiff_t> terms(terms_.size());
  std::vector<ptrdiff_t> sum_rows(terms_.size());
  for (ptrdiff_t i = 0; i < std::ssize(terms); ++i) {
    terms[i] = terms_[i].source * 4;
    sum_rows[i] = i * stride * 4;
  }
  std::vector<ptrdiff_t> places(forward_.rows.size() / per_word);
  for (size_t i = 0; i < places.size(); ++i) places[i] = forward_.rows[i] * per_word;
  std::vector<uint32_t> inputs(group_ / per_word * in_.bordered_size());
  hwy::AlignedVector<uint32_t> errors(places.size() * stride);
  const ptrdiff_t line = ptrdiff_t{in_.width} * in_.channels;
  const ptrdiff_t error_run = stride == out_.channels ? out_.size() : out_.channels;
  for (int first = 0; first < samples; first += group_) {
    int count = 0;
    for (int sample = first; sample < std::min(first + group_, samples); sample += per_word, ++count) {
      const auto copy = [&](const std::byte* map, const Grid& grid, ptrdiff_t from, ptrdiff_t length,
                            uint32_t* to) {
        const std::byte* start = map + (sample * grid.size() + from) * element_bytes_;
        if (!in_bfloat16_) return void(std::memcpy(to, start, length * 4));
        pair_up(start, sample + 1 < samples ? start + grid.size() * 2 : nullptr, length, to);
      };
      for (int y = 0; y < in_.height; ++y)
        copy(x, in_, y * line, line, &inputs[in_.bordered_index(count, y, 0)]);
      for (ptrdiff_t run = 0; run * error_run < out_.size(); ++run)
        copy(z_errors, out_, run * error_run, error_run, &errors[(count * pixels + run) * stride]);
    }
    for (ptrdiff_t place = 0; place < count * pixels; place += kChunkRows) {
      multiply({.in_bfloat16 = in_bfloat16_,
                .left = reinterpret_cast<const std::byte*>(inputs.data()),
                .rows = terms,
                .inner = chunk_of(places, place, count * pixels),
                .right = &errors[place * stride],
                .right_step = stride,
                .panel_step = panel_width(out_.channels),
                .columns = out_.channels,
                .out = reinterpret_cast<std::byte*>(sums),
                .out_rows = sum_rows,
                .add_to_floats = true});
    }
  }
}

void Convolution::correlate_channels(const std::byte* x, const std::byte* z_errors, int samples,
                                     float* sums) const {
  std::vector<std::byte> room;
  for (int first = 0; first < samples; first += group_) {
    const int count = std::min(group_, samples - first);
    const std::byte* left = bordered(in_, x + first * in_.size() * element_bytes_, count, room);
    const size_t rows = forward_.rows.size() / group_ * count;
    for (size_t row = 0; row < rows; row += kChunkRows) {
      correlate_depthwise({.in_bfloat16 = in_bfloat16_,
                           .left = left,
                           .rows = chunk_of(forward_.rows, row, rows),
                           .inner = forward_.inner,
                           .columns = out_.channels},
                          z_errors + first * out_.size() * element_bytes_ + forward_.out_rows[row], sums);
    }
  }
}

void Convolution::kernel_gradient(const std::byte* x, const std::byte* z_errors, int samples,
                                  std::span<float> gradient) const {
  const size_t stride = padded(out_.channels);
  hwy::AlignedVector<float> sums(terms_.size() * stride);
  depthwise_ ? correlate_channels(x, z_errors, samples, sums.data())
             : correlate(x, z_errors, samples, sums.data());
  const ptrdiff_t step = forward_.column_step;
  for (int first = 0; first < out_.channels; first += kColumnMultiple) {
    const int count = std::min(kColumnMultiple, out_.channels - first);
    for (size_t term = 0; term < terms_.size(); ++term) {
      float* to = &gradient[first * step + terms_[term].weight];
      for (int i = 0; i < count; ++i) to[i * step] = sums[term * stride + first + i];
    }
  }
}

}  // namespace whimbrel::cpu
