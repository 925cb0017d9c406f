#pragma once

// A LibTorch device that computes on the processor but, like a GPU, refuses tensors that are on the host. It
// takes the place of a kind that no build of ours has.

#include <ATen/core/Tensor.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

namespace whimbrel::stand_in_gpu {

inline constexpr const char* kName = "ipu";
inline size_t bytes_sent = 0;

// The same memory, said to be on another device.
inline at::Tensor seen_from(c10::DeviceType type, const at::Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  const c10::Storage& own = tensor.storage();
  const auto release = [](void* held) { delete static_cast<c10::Storage*>(held); };
  c10::Storage storage(c10::Storage::use_byte_size_t(), own.nbytes(),
                       c10::DataPtr(own.mutable_data(), new c10::Storage(own), release, type));
  const c10::DispatchKey key = type == at::kCPU ? c10::DispatchKey::CPU : c10::DispatchKey::IPU;
  at::Tensor seen = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), key, tensor.dtype());
  seen.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                    tensor.storage_offset());
  return seen;
}

inline at::Tensor on_device(const at::Tensor& tensor) { return seen_from(at::kIPU, tensor); }

inline at::Tensor on_host(const at::Tensor& tensor) {
  if (!tensor.defined() || (tensor.is_cpu() && tensor.dim() == 0)) return tensor;
  TORCH_CHECK(!tensor.is_cpu(), "a tensor of the host's met one of the device's");
  return tensor.numel() == 0 ? at::empty(tensor.sizes(), tensor.dtype()) : seen_from(at::kCPU, tensor);
}

inline c10::IValue moved(const c10::IValue& value, at::Tensor (*move)(const at::Tensor&)) {
  if (value.isTensor()) return move(value.toTensor());
  if (value.isDevice()) return c10::Device(at::kCPU);
  if (!value.isTensorList()) return value;
  std::vector<at::Tensor> tensors = value.toTensorVector();
  std::ranges::transform(tensors, tensors.begin(), move);
  return tensors;
}

inline void run_on_host(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  const std::vector<c10::IValue> arguments = torch::jit::pop(*stack, schema.arguments().size());
  torch::jit::Stack host;
  for (const c10::IValue& argument : arguments) host.push_back(moved(argument, on_host));
  const torch::jit::Stack alive = host;  // Results may refer to arguments that the call has dropped.
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &host);
  for (size_t i = 0; i < host.size(); ++i) {
    c10::IValue result = moved(host[i], on_device);
    const c10::AliasInfo* alias = schema.returns()[i].alias_info();
    for (size_t j = 0; alias != nullptr && alias->isWrite() && j < arguments.size(); ++j) {
      const c10::AliasInfo* own = schema.arguments()[j].alias_info();
      if (own == nullptr || *own != *alias) continue;
      const at::Tensor written = result.toTensor();  // It may have been resized.
      c10::TensorImpl* target = arguments[j].toTensor().unsafeGetTensorImpl();
      if (target->numel() == 0) target->set_storage_keep_dtype(written.storage());
      target->set_sizes_and_strides(written.sizes(), written.strides(), written.storage_offset());
      result = arguments[j];
    }
    stack->push_back(result);
  }
}

inline at::Tensor copy(const at::Tensor& from, const at::Tensor& to, bool /*non_blocking*/) {
  if (from.is_cpu() && from.dim() > 0) bytes_sent += from.nbytes();
  seen_from(at::kCPU, to).copy_(seen_from(at::kCPU, from));
  return to;
}

inline at::Tensor convolve(const at::Tensor& x, const at::Tensor& kernel,
                           const std::optional<at::Tensor>& bias, at::IntArrayRef stride,
                           at::IntArrayRef padding, at::IntArrayRef dilation, bool transposed,
                           at::IntArrayRef end_padding, int64_t groups) {
  return on_device(at::convolution(on_host(x), on_host(kernel), on_host(bias.value_or(at::Tensor())), stride,
                                   padding, dilation, transposed, end_padding, groups));
}

inline std::tuple<at::Tensor, at::Tensor, at::Tensor> convolve_back(
    const at::Tensor& errors, const at::Tensor& x, const at::Tensor& kernel, at::IntArrayRef stride,
    at::IntArrayRef padding, at::IntArrayRef dilation, bool transposed, at::IntArrayRef end_padding,
    int64_t groups, std::array<bool, 3> wanted) {
  const auto [of_x, of_kernel, of_bias] =
      at::convolution_backward(on_host(errors), on_host(x), on_host(kernel), kernel.sizes().slice(0, 1),
                               stride, padding, dilation, transposed, end_padding, groups, wanted);
  return {on_device(of_x), on_device(of_kernel), on_device(of_bias)};
}

C10_REGISTER_GUARD_IMPL(IPU, c10::impl::NoOpDeviceGuardImpl<at::kIPU>)

TORCH_LIBRARY_IMPL(_, IPU, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<run_on_host>());
}

TORCH_LIBRARY_IMPL(aten, IPU, library) {
  library.impl("_copy_from", copy);
  library.impl("convolution_overrideable", convolve);
  library.impl("convolution_backward_overrideable", convolve_back);
}

}  // namespace whimbrel::stand_in_gpu
