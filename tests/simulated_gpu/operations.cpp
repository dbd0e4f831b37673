// Views and copies are the simulated GPU's own. All else runs on copies of the tensors on the CPU.
#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <ATen/NativeFunctions.h>
#include <ATen/native/CPUFallback.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#include <cstring>

#include "simulated_gpu/simulated_gpu.h"

namespace tolk::test {
namespace {

using at::Tensor;

thread_local int inside_operations = 0;  // whose own copies do not count

struct Uncounted {
  Uncounted() { ++inside_operations; }
  ~Uncounted() { --inside_operations; }
};

Tensor on_host(const Tensor& x) {
  if (x.is_cpu()) return x;
  return at::from_blob(x.data_ptr(), x.sizes(), x.strides(), x.options().device(at::kCPU));
}

Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides,
                     std::optional<at::ScalarType> type, std::optional<at::Layout> /*layout*/,
                     std::optional<at::Device> device, std::optional<bool> /*pinned*/) {
  at::globalContext().lazyInitDevice(at::kCUDA);
  const at::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(sizes, strides, c10::GetAllocator(at::kCUDA),
                                           c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                           c10::dtype_or_default(type));
}

Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type,
             std::optional<at::Layout> layout, std::optional<at::Device> device,
             std::optional<bool> pinned, std::optional<at::MemoryFormat> /*format*/) {
  return empty_strided(sizes, c10::contiguous_strides(sizes), type, layout, device, pinned);
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): the operator has this signature
const Tensor& resize(const Tensor& x, at::IntArrayRef sizes,
                     std::optional<at::MemoryFormat> /*format*/) {
  if (x.sizes() == sizes) return x;
  x.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  const size_t bytes = (x.storage_offset() + x.numel()) * x.element_size();
  const at::Storage& storage = x.storage();
  if (bytes <= storage.nbytes()) return x;
  const at::DeviceGuard guard(x.device());
  at::DataPtr larger = storage.allocator()->allocate(bytes);
  if (storage.nbytes() > 0) std::memcpy(larger.get(), storage.data(), storage.nbytes());
  storage.set_data_ptr_noswap(std::move(larger));
  storage.set_nbytes(bytes);
  return x;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

Tensor& copy(Tensor& to, const Tensor& from, bool non_blocking) {
  SimulatedGpu& gpu = simulated_gpu();
  if (inside_operations == 0) {
    ++gpu.operations;
    const auto is_pinned = [](const at::DataPtr& data) { return data.get() != data.get_context(); };
    if (to.is_cpu()) gpu.bytes_to_host += static_cast<int64_t>(from.nbytes());
    if (from.is_cpu()) gpu.bytes_to_gpu += static_cast<int64_t>(to.nbytes());
    if (to.is_cpu() || (from.is_cpu() && !(non_blocking && is_pinned(from.storage().data_ptr()))))
      ++gpu.waits;
  }
  if (to.numel() > 0) on_host(to).copy_(on_host(from));
  return to;
}

Tensor copy_and_resize(const Tensor& from, const Tensor& to) {
  Tensor resized = to.resize_(from.sizes());
  return copy(resized, from, false);
}

void check_devices(const c10::OperatorHandle& operation, at::ArrayRef<c10::IValue> arguments) {
  std::optional<at::Device> device;
  const auto check = [&](const Tensor& x) {
    if (!x.defined() || (x.is_cpu() && x.dim() == 0)) return;
    TORCH_CHECK(x.is_cuda() && x.device() == device.value_or(x.device()), operation.schema().name(),
                ": expected all tensors to be on the same device");
    device = x.device();
  };
  for (const c10::IValue& argument : arguments) {
    if (argument.isTensor()) check(argument.toTensor());
    if (!argument.isList()) continue;
    for (const c10::IValue& item : argument.toListRef()) {
      if (item.isTensor()) check(item.toTensor());
    }
  }
}

void run_on_cpu(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const auto arguments = torch::jit::last(stack, operation.schema().arguments().size());
  if (inside_operations == 0) {
    check_devices(operation, arguments);
    ++simulated_gpu().operations;
    const std::string& name = operation.schema().name();
    const bool knows_size =
        name == "aten::index" || (name == "aten::repeat_interleave" && arguments.back().isInt());
    if (operation.hasTag(at::Tag::data_dependent_output) ||
        (operation.hasTag(at::Tag::dynamic_output_shape) && !knows_size)) {
      ++simulated_gpu().waits;
    }
  }
  const Uncounted uncounted;
  at::native::cpu_fallback(operation, stack, /*error_on_views=*/true);
}

// A copy inside a stand-in for a kernel, in either pass.
struct Move : torch::autograd::Function<Move> {
  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x, at::Device to) {
    const Uncounted uncounted;
    context->saved_data["from"] = x.device();
    return x.to(to);
  }
  static std::vector<Tensor> backward(torch::autograd::AutogradContext* context,
                                      const std::vector<Tensor>& gradients) {
    const Uncounted uncounted;
    return {gradients[0].to(context->saved_data["from"].toDevice()), {}};
  }
};

Tensor to_cpu(const Tensor& x) { return Move::apply(x, at::kCPU); }

// From PyTorch's description of these kernels: [tokens, heads, width], and int32 offsets.
Tensor attend_by_sentence(const Tensor& queries, const Tensor& keys, const Tensor& values,
                          const Tensor& query_offsets, const Tensor& key_offsets,
                          int64_t longest_query, int64_t longest_key, bool is_causal) {
  TORCH_CHECK(queries.is_cuda() && query_offsets.is_cuda() && key_offsets.is_cuda() &&
              queries.dim() == 3);
  TORCH_CHECK(queries.dtype() == keys.dtype() && keys.dtype() == values.dtype());
  TORCH_CHECK(query_offsets.dtype() == at::kInt && key_offsets.dtype() == at::kInt);
  TORCH_CHECK(queries.size(2) % 8 == 0 && values.size(2) % 8 == 0,
              "head_size should be a multiple of 8");
  ++simulated_gpu().operations;
  const Uncounted uncounted;
  const auto padded = [](const Tensor& x, const Tensor& offsets, int64_t longest) {
    const Tensor lengths = offsets.cpu().diff().unsqueeze(1);
    TORCH_CHECK(lengths.max().item<int64_t>() <= longest &&
                lengths.sum().item<int64_t>() == x.size(0));
    const Tensor is_real = at::arange(longest) < lengths;
    const Tensor cells = at::zeros({lengths.size(0), longest, x.size(1), x.size(2)});
    return std::pair(cells.index_put({is_real}, to_cpu(x).to(at::kFloat)).transpose(1, 2), is_real);
  };
  const auto [q, is_query] = padded(queries, query_offsets, longest_query);
  const auto [k, is_key] = padded(keys, key_offsets, longest_key);
  Tensor is_visible = is_key.unsqueeze(1).unsqueeze(1).expand({-1, 1, longest_query, -1});
  if (is_causal && !simulated_gpu().has_wrong_attention) is_visible = is_visible.tril();
  const Tensor weights =
      (q.matmul(k.mT()) / std::sqrt(q.size(3))).masked_fill(~is_visible, -INFINITY).softmax(3);
  const Tensor mixed =
      weights.matmul(padded(values, key_offsets, longest_key).first).transpose(1, 2);
  return Move::apply(mixed.index({is_query}).to(queries.dtype()), queries.device());
}

// These two are registered above autograd, which then follows the operations inside them. They are
// boxed, since their signatures differ between LibTorch's releases.
void flash_attention(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const auto in = torch::jit::pop(*stack, operation.schema().arguments().size());
  TORCH_CHECK(simulated_gpu().generation >= 8,
              "FlashAttention only supports Ampere GPUs or newer.");
  TORCH_CHECK(in[0].toTensor().element_size() == 2, "FlashAttention only supports fp16 and bf16");
  ++simulated_gpu().flash_attentions;
  torch::jit::push(
      *stack,
      attend_by_sentence(in[0].toTensor(), in[1].toTensor(), in[2].toTensor(), in[3].toTensor(),
                         in[4].toTensor(), in[5].toInt(), in[6].toInt(), in[8].toBool()),
      Tensor(), Tensor(), Tensor(), Tensor());
}

void efficient_attention(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const auto in = torch::jit::pop(*stack, operation.schema().arguments().size());
  const auto packed = [&](int i) { return in[i].toTensor().squeeze(0); };
  TORCH_CHECK(in[0].toTensor().dim() == 4);
  torch::jit::push(
      *stack,
      attend_by_sentence(packed(0), packed(1), packed(2), in[4].toTensor(), in[5].toTensor(),
                         in[6].toInt(), in[7].toInt(), in[9].toInt() == 1)
          .unsqueeze(0),
      Tensor(), Tensor(), Tensor(), in[6], in[7]);
}

// CUDA has fused kernels for these, where LibTorch would otherwise take several operations, and
// copies.
Tensor scaled_attention(const Tensor& queries, const Tensor& keys, const Tensor& values,
                        const std::optional<Tensor>& mask, double dropout, bool is_causal,
                        std::optional<double> scale, bool /*grouped*/) {
  TORCH_CHECK(queries.is_cuda() && keys.is_cuda() && values.is_cuda() &&
              (!mask || mask->is_cuda()));
  ++simulated_gpu().operations;
  const Uncounted uncounted;
  const auto visible = mask ? std::optional(mask->cpu()) : std::nullopt;
  return Move::apply(at::scaled_dot_product_attention(to_cpu(queries), to_cpu(keys), to_cpu(values),
                                                      visible, dropout, is_causal, scale),
                     queries.device());
}

Tensor log_softmax(const Tensor& x, int64_t dimension, bool half_to_float) {
  ++simulated_gpu().operations;
  const Uncounted uncounted;
  return x.cpu()
      .log_softmax(dimension, half_to_float ? at::kFloat : x.scalar_type())
      .to(x.device());
}

Tensor dropout(const Tensor& x, double rate, bool train) {
  return train ? x * ((at::rand(x.sizes(), x.device()) >= rate) / (1 - rate)).to(x.dtype()) : x;
}

TORCH_LIBRARY_IMPL(_, CUDA, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<run_on_cpu>());
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize);
  library.impl("copy_", copy);
  library.impl("_copy_from_and_resize", copy_and_resize);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("_log_softmax", log_softmax);
  library.impl("unfold", at::native::unfold);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("scaled_dot_product_attention", scaled_attention);
  library.impl("dropout", dropout);
  library.impl("_flash_attention_forward",
               torch::CppFunction::makeFromBoxedFunction<flash_attention>());
  library.impl("_efficient_attention_forward",
               torch::CppFunction::makeFromBoxedFunction<efficient_attention>());
  // Their default forms would be run operation by operation.
  for (const char* name : {"native_layer_norm", "_foreach_norm.Scalar"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<run_on_cpu>());
  }
}

TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) {
  library.impl("scaled_dot_product_attention", scaled_attention);
  library.impl("dropout", dropout);
  library.impl("_flash_attention_forward",
               torch::CppFunction::makeFromBoxedFunction<flash_attention>());
  library.impl("_efficient_attention_forward",
               torch::CppFunction::makeFromBoxedFunction<efficient_attention>());
}

}  // namespace
}  // namespace tolk::test
