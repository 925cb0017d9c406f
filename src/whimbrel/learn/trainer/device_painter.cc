#include "whimbrel/learn/trainer/device_painter.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/full.h>
#include <ATen/ops/grid_sampler.h>
#include <ATen/ops/replication_pad2d.h>
#include <ATen/ops/stack.h>

#include <algorithm>

namespace whimbrel {
namespace {

using at::Tensor;

const cv::Matx33f kGreying = cv::Matx31f::all(1) * cv::Matx13f(0.299F, 0.587F, 0.114F);

template <class Number>
Tensor sent(std::span<const Number> numbers, at::Device device) {
  constexpr at::ScalarType kType = c10::CppTypeToScalarType<Number>::value;
  return at::from_blob(const_cast<Number*>(numbers.data()), std::ssize(numbers), kType)
      .to(device, kType, false, true);
}

// As cv::Mat holds them between the steps.
Tensor as_levels(const Tensor& values) { return values.round().clamp_(0, 255); }

}  // namespace

DevicePainter::DevicePainter(cv::Size size, at::Device device)
    : size_(size),
      device_(device),
      columns_(at::arange(size.width, at::kFloat).view({1, 1, 1, -1}).to(device)),
      rows_(at::arange(size.height, at::kFloat).view({1, 1, -1, 1}).to(device)),
      noise_table_(sent(ColourChange::noise_table(), device)) {}

Tensor DevicePainter::send(const Patches& patches,
                           const std::function<std::vector<float>(const Patch&)>& describe) const {
  std::vector<float> numbers;
  for (const Patch* patch : patches) std::ranges::copy(describe(*patch), std::back_inserter(numbers));
  return sent<float>(numbers, device_).view({std::ssize(patches), -1, 1, 1});
}

Tensor DevicePainter::images_of(const Patches& patches) {
  std::vector<Tensor> images;
  for (const Patch* patch : patches) {
    const cv::Mat& rgb = patch->rgb;
    Tensor passing;
    Tensor& image = patch->lasts ? kept_[rgb.data] : passing;
    if (!image.defined())
      image = sent<uint8_t>({rgb.data, 3 * rgb.total()}, device_).view({rgb.rows, rgb.cols, 3});
    images.push_back(image);
  }
  return at::stack(images).permute({0, 3, 1, 2}).to(at::kFloat);
}

// Beyond its edges, an image is reflected or else zero.
Tensor DevicePainter::sample(const Tensor& images, const std::vector<cv::Matx33d>& source_maps,
                             bool reflects) const {
  constexpr int kBilinear = 0;
  constexpr int kZeros = 0;
  constexpr int kReflection = 2;
  // To the sampler, an image spans -1 to 1.
  const double across = 1 / static_cast<double>(images.size(3));
  const double down = 1 / static_cast<double>(images.size(2));
  std::vector<float> numbers;
  for (const cv::Matx33d& map : source_maps) {
    const cv::Matx32f terms = (cv::Matx23d(2 * across, 0, across - 1, 0, 2 * down, down - 1) * map).t();
    std::ranges::copy(terms.val, std::back_inserter(numbers));
  }
  const std::vector<Tensor> terms = sent<float>(numbers, device_).view({-1, 3, 1, 1, 2}).unbind(1);
  const Tensor grid =
      terms[0] * columns_.view({1, 1, -1, 1}) + terms[1] * rows_.view({1, -1, 1, 1}) + terms[2];
  return at::grid_sampler(images, grid, kBilinear, reflects ? kReflection : kZeros, false);
}

// Where an image shrinks much, four samples in each pixel stand for the mean over its area.
Tensor DevicePainter::fit(const Patches& patches) {
  const Tensor images = images_of(patches);
  const int count = std::ranges::any_of(patches, &Patch::shrinks_much) ? 4 : 1;
  Tensor sum;
  for (int corner = 0; corner < count; ++corner) {
    std::vector<cv::Matx33d> maps;
    for (const Patch* patch : patches) {
      const double reach = patch->shrinks_much() ? 0.25 : 0;
      maps.push_back(patch->source_map() * cv::Matx33d(1, 0, corner % 2 == 0 ? reach : -reach, 0, 1,
                                                       corner < 2 ? reach : -reach, 0, 0, 1));
    }
    const Tensor one = sample(images, maps, true);
    sum = corner == 0 ? one : sum + one;
  }
  return as_levels(sum / count);
}

Tensor DevicePainter::mix(const Tensor& rgb, const Patches& patches,
                          const std::function<cv::Matx33f(const Patch&)>& matrix) const {
  const Tensor matrices = send(patches, [&](const Patch& patch) {
    const cv::Matx33f own = matrix(patch);
    return std::vector<float>(own.val, own.val + 9);
  });
  return as_levels(matrices.view({-1, 3, 3}).bmm(rgb.flatten(2)).view(rgb.sizes()));
}

Tensor DevicePainter::change_focus(const Tensor& rgb, const Patches& patches) const {
  int64_t width = 3;
  for (const Patch* patch : patches) width = std::max(width, std::ssize(patch->colours.softening()));
  const std::vector<Tensor> weights =
      send(patches, [&](const Patch& patch) {
        const std::vector<float> own = patch.colours.softening();
        std::vector<float> padded(width + 1);
        std::ranges::copy(own, padded.begin() + (width - std::ssize(own)) / 2);
        padded.back() = patch.colours.blur_px > 0 ? 1 : -patch.colours.sharpen;
        return padded;
      }).split(1, 1);
  Tensor soft = at::replication_pad2d(rgb, std::vector(4, width / 2));
  for (const int axis : {2, 3}) {
    const Tensor padded = soft;
    soft = padded.narrow(axis, 0, rgb.size(axis)) * weights[0];
    for (int64_t tap = 1; tap < width; ++tap)
      soft.addcmul_(padded.narrow(axis, tap, rgb.size(axis)), weights[tap]);
  }
  return as_levels(rgb.lerp(soft, weights.back()));
}

Tensor DevicePainter::noise_of(const Patches& patches) const {
  const Tensor starts = send(patches, [&](const Patch& patch) {
    std::vector<float> own(size_.height);
    for (int y = 0; y < size_.height; ++y)
      own[y] = static_cast<float>(patch.colours.noise_start(y - patch.to.y) - 3 * patch.to.x);
    return own;
  });
  const Tensor channels = columns_.flatten().narrow(0, 0, 3).view({1, 3, 1, 1});
  return noise_table_.take((starts.transpose(1, 2) + 3 * columns_ + channels).clamp_min_(0).to(at::kLong));
}

std::pair<Tensor, Tensor> DevicePainter::paint(const Patches& patches) {
  const auto each = [&](float ColourChange::* field) {
    return send(patches, [field](const Patch& patch) { return std::vector{patch.colours.*field}; });
  };
  const std::vector<Tensor> window =
      send(patches, [](const Patch& patch) {
        const cv::Rect2f to = patch.to;
        return std::vector{to.x + (to.width - 1) / 2, to.y + (to.height - 1) / 2, to.width, to.height};
      }).split(1, 1);
  const Tensor across = (columns_ - window[0]) / window[2];
  const Tensor down = (rows_ - window[1]) / window[3];
  const Tensor inside = (across.abs() < 0.5).logical_and(down.abs() < 0.5);

  Tensor rgb = mix(fit(patches), patches,
                   [](const Patch& patch) { return patch.colours.mix.value_or(cv::Matx33f::eye()); });
  rgb = change_focus(rgb, patches) / 255;
  const Tensor gamma = each(&ColourChange::gamma);
  const Tensor mean = ((rgb * inside).sum({1, 2, 3}, true) / (3 * window[2] * window[3])).pow(gamma);
  rgb = as_levels((mean + each(&ColourChange::contrast) * (rgb.pow(gamma) - mean)) *
                  (255 * each(&ColourChange::brightness)));
  const Tensor light = (each(&ColourChange::vignette_decay) * (across * across + down * down)).exp();
  rgb = as_levels(rgb * light + each(&ColourChange::noise_levels) * noise_of(patches));
  return {mix(rgb, patches,
              [](const Patch& patch) { return patch.colours.grey ? kGreying : cv::Matx33f::eye(); }),
          inside};
}

Tensor DevicePainter::paint(std::span<const Shard> shards) {
  Patches patches;
  std::vector<int64_t> owners;
  std::vector<cv::Matx33d> turns;
  bool any_turns = false;
  for (const Shard& shard : shards) {
    for (const Picture& picture : shard.pictures) {
      for (const Patch& patch : picture.patches) patches.push_back(&patch);
      owners.resize(patches.size(), std::ssize(turns));
      turns.push_back(undoing(picture.turn.value_or(cv::Matx23d::eye())));
      any_turns |= picture.turn.has_value();
    }
  }
  // A picture's patches never overlap, so their differences from the blank add up to its own.
  const auto [rgb, inside] = paint(patches);
  Tensor canvas = at::full({std::ssize(turns), 3, size_.height, size_.width}, 0, rgb.options())
                      .index_add_(0, sent<int64_t>(owners, device_), (rgb - Picture::kBlank) * inside);
  if (any_turns) canvas = sample(canvas, turns, false).round();
  return canvas + Picture::kBlank;
}

}  // namespace whimbrel
