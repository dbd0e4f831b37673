#include <ATen/Parallel.h>
#include <sys/mman.h>

#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {
namespace {

using kernels::kOutputUnit;

// A decoding step reads all the weights, and on small pages it would spend much time finding them.
Tensor on_huge_pages(int64_t bytes, Tensor& spare) {
  constexpr int64_t kHugePage = 2 << 20;
  if (!spare.defined() || spare.numel() < bytes) {
    const int64_t size = std::max((bytes / kHugePage) + 1, int64_t{8}) * kHugePage;
    spare = at::empty({size + kHugePage}, at::kByte);
    const auto misaligned = static_cast<int64_t>(reinterpret_cast<uintptr_t>(spare.data_ptr()));
    spare = spare.narrow(0, kHugePage - (misaligned % kHugePage), size);
#ifdef MADV_HUGEPAGE
    madvise(spare.data_ptr(), size, MADV_HUGEPAGE);
#endif
  }
  Tensor room = spare.slice(0, 0, bytes);
  spare = spare.slice(0, bytes);
  return room;
}

class PackedWeights final : public Weights {
 public:
  PackedWeights(const Tensor& matrix, WeightArena& arena)
      : PackedWeights(matrix.size(0), matrix.size(1), /*int8=*/false, &arena) {
    const auto dense = with_dense_rows(matrix);
    at::parallel_for(0, units(), 1, [&](int64_t begin, int64_t end) {
      kernels::pack_floats(matrix_of(*dense), panels_, {begin * kOutputUnit, end * kOutputUnit});
    });
  }

  PackedWeights(const Quantized& matrix, WeightArena& arena)
      : PackedWeights(matrix.values.size(0), matrix.values.size(1), /*int8=*/true, &arena) {
    const auto dense = with_dense_rows(matrix.values);
    scales_.narrow(0, 0, outputs_).copy_(matrix.scales);
    panels_.input_shift = 1 << (14 - matrix.bits);
    panels_.largest_norm = at::parallel_reduce(
        0, units(), 1, 1.0F,
        [&](int64_t begin, int64_t end, float /*identity*/) {
          return kernels::pack_bytes(matrix_of<int8_t>(*dense), panels_,
                                     {begin * kOutputUnit, end * kOutputUnit});
        },
        [](float a, float b) { return std::max(a, b); });
  }

  PackedWeights(const PackedWeights& all, std::span<const int64_t> outputs)
      : PackedWeights(std::ssize(outputs), all.inputs_, all.scales_.defined(), nullptr) {
    std::vector<int64_t> padded(outputs.begin(), outputs.end());
    for (const int64_t output : outputs) TORCH_CHECK(output >= 0 && output < all.outputs_);
    padded.resize(units() * kOutputUnit);
    panels_.input_shift = all.panels_.input_shift;
    panels_.largest_norm = all.panels_.largest_norm;
    kernels::copy_outputs(all.panels_, padded, panels_);
  }

  Tensor multiply(const Tensor& x, const Tensor& bias, Activation activation) const override {
    TORCH_CHECK(x.size(1) == inputs_ && (!bias.defined() || bias.size(0) == outputs_));
    const auto dense = with_dense_rows(x);
    Tensor y = empty({x.size(0), outputs_});
    threaded::multiply_packed(
        {matrix_of(*dense), panels_, data(bias), matrix_of(y), activation == Activation::relu});
    if (activation == Activation::relu) return y;
    return activate(std::move(y), activation);
  }

  Tensor rows(const Tensor& indices) const override {
    Tensor found = empty({indices.size(0), inputs_});
    const auto index = indices.accessor<int64_t, 1>();
    for (int64_t i = 0; i < index.size(0); ++i) {
      TORCH_CHECK(index[i] >= 0 && index[i] < outputs_);
      kernels::unpack_row(panels_, index[i], inputs_, data(found) + (i * inputs_));
    }
    return found;
  }

  SharedWeights only(const Tensor& outputs) const override {
    return std::make_shared<PackedWeights>(
        *this, std::span<const int64_t>(data<int64_t>(outputs), outputs.numel()));
  }

 private:
  // Only allocates.
  PackedWeights(int64_t outputs, int64_t inputs, bool int8, WeightArena* arena)
      : outputs_(outputs), inputs_(inputs) {
    using namespace kernels;
    const int64_t lines = int8 ? (inputs + kGroupInputs - 1) / kGroupInputs * kGroupLines : inputs;
    const int64_t bytes = units() * kOutputUnit / kPanelOutputs * lines * kLineBytes;
    lines_ = arena != nullptr ? on_huge_pages(bytes, arena->spare) : at::empty({bytes}, at::kByte);
    if (int8) {
      scales_ = at::zeros({units() * kOutputUnit});
      sums_ = at::empty({units() * kOutputUnit}, at::kInt);
    }
    panels_ = {static_cast<std::byte*>(lines_.data_ptr()), lines * kLineBytes, data(scales_),
               data<int32_t>(sums_)};
  }

  int64_t units() const { return (outputs_ + kOutputUnit - 1) / kOutputUnit; }

  int64_t outputs_;
  int64_t inputs_;
  Tensor lines_;
  Tensor scales_;
  Tensor sums_;
  kernels::Panels panels_{};
};

}  // namespace

int CpuBackend::weight_bits() const { return kernels::has_dot_products() ? 8 : 7; }

SharedWeights CpuBackend::store(const Tensor& matrix, WeightArena& arena) const {
  if (options().storage != Storage::packed) return Backend::store(matrix, arena);
  return std::make_shared<PackedWeights>(matrix, arena);
}

SharedWeights CpuBackend::store_int8(const Quantized& matrix, WeightArena& arena) const {
  return std::make_shared<PackedWeights>(matrix, arena);
}

}  // namespace tolk::ops::cpu
