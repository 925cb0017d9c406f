#pragma once

#include <ATen/core/Tensor.h>

#include <unordered_map>

#include "whimbrel/learn/lesson.h"

namespace whimbrel {

// Paints a whole batch of pictures at once on a device, as `Picture::paint` does each on the processor. An
// image that lasts is sent there only once.
class DevicePainter {
 public:
  DevicePainter(cv::Size size, at::Device device);

  // Levels from 0 to 255, as [picture][channel][row][column]. The patches' images must be of one size.
  at::Tensor paint(std::span<const Shard> shards);

 private:
  using Patches = std::vector<const Patch*>;

  // `describe` gives the same count of numbers for each patch. The result is [patch][number][1][1].
  at::Tensor send(const Patches& patches,
                  const std::function<std::vector<float>(const Patch&)>& describe) const;

  at::Tensor images_of(const Patches& patches);
  at::Tensor sample(const at::Tensor& images, const std::vector<cv::Matx33d>& source_maps,
                    bool reflects) const;
  at::Tensor fit(const Patches& patches);
  at::Tensor mix(const at::Tensor& rgb, const Patches& patches,
                 const std::function<cv::Matx33f(const Patch&)>& matrix) const;
  at::Tensor change_focus(const at::Tensor& rgb, const Patches& patches) const;
  at::Tensor noise_of(const Patches& patches) const;

  // Each patch on a canvas of its own, and where it lies.
  std::pair<at::Tensor, at::Tensor> paint(const Patches& patches);

  cv::Size size_;
  at::Device device_;
  at::Tensor columns_;  // The numbers of the canvas's columns and rows.
  at::Tensor rows_;
  at::Tensor noise_table_;
  std::unordered_map<const uint8_t*, at::Tensor> kept_;
};

}  // namespace whimbrel
