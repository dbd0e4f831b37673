#include <sys/mman.h>

#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {
namespace {

// A decoding step reads all the weights, and on small pages it would spend much time finding them.
Tensor on_huge_pages(const Tensor& values, Tensor& spare) {
  constexpr int64_t kHugePage = 2 << 20;
  const auto bytes = static_cast<int64_t>(values.nbytes());
  if (!spare.defined() || spare.numel() < bytes) {
    const int64_t size = std::max((bytes / kHugePage) + 1, int64_t{8}) * kHugePage;
    spare = at::empty({size + kHugePage}, at::kByte);
    const auto misaligned = static_cast<int64_t>(reinterpret_cast<uintptr_t>(spare.data_ptr()));
    spare = spare.narrow(0, kHugePage - (misaligned % kHugePage), size);
#ifdef MADV_HUGEPAGE
    madvise(spare.data_ptr(), size, MADV_HUGEPAGE);
#endif
  }
  const Tensor room = spare.slice(0, 0, bytes);
  spare = spare.slice(0, bytes);
  return room.view(values.scalar_type()).view(values.sizes()).copy_(values);
}

// Zeros up to multiples of these units.
Tensor padded(const Tensor& matrix, int64_t row_unit, int64_t column_unit) {
  const auto lack = [](int64_t size, int64_t unit) { return (unit - (size % unit)) % unit; };
  return at::constant_pad_nd(
      matrix, {0, lack(matrix.size(1), column_unit), 0, lack(matrix.size(0), row_unit)});
}

class PackedWeights final : public Weights {
 public:
  // `lines` is [panels, ...]
  PackedWeights(at::IntArrayRef shape, Tensor lines, Tensor scales, float largest_norm)
      : outputs_(shape[0]),
        inputs_(shape[1]),
        lines_(std::move(lines)),
        scales_(std::move(scales)),
        panels_{static_cast<const std::byte*>(lines_.const_data_ptr()),
                static_cast<int64_t>(lines_.nbytes()) / lines_.size(0), data(scales_),
                largest_norm} {}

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

 private:
  int64_t outputs_;
  int64_t inputs_;
  Tensor lines_;
  Tensor scales_;
  kernels::Panels panels_;
};

SharedWeights pack(const Tensor& matrix, Tensor& spare) {
  const Tensor lines =
      padded(matrix, kernels::kOutputUnit, 1).unflatten(0, {-1, kernels::kPanelOutputs}).mT();
  return std::make_shared<PackedWeights>(matrix.sizes(), on_huge_pages(lines, spare), Tensor(), 0);
}

SharedWeights pack(const Quantized& matrix, Tensor& spare) {
  using namespace kernels;
  const Tensor values = padded(matrix.values, kOutputUnit, kGroupInputs);
  const int64_t groups = values.size(1) / kGroupInputs;
  // [panels, groups, lines, outputs, 4 inputs]
  const Tensor lines = values.view({-1, kPanelOutputs, groups, kGroupInputs / 4, 4})
                           .permute({0, 2, 3, 1, 4})
                           .contiguous();
  // [..., 4 inputs] -> [panels, groups, outputs, the 2 sums of each]
  const auto of_each_sum = [](const Tensor& terms) {
    return terms.sum(2).unflatten(3, {2, 2}).sum(4);
  };
  Tensor terms = lines.to(at::kFloat);
  const Tensor starts = (of_each_sum(terms).to(at::kInt) * -kInputShift).to(at::kShort);
  const auto largest_norm = of_each_sum(terms.square_()).max().sqrt().clamp_min(1).item<float>();
  return std::make_shared<PackedWeights>(
      matrix.values.sizes(),
      on_huge_pages(at::cat({starts.view(at::kChar).unsqueeze(2), lines}, 2), spare),
      padded(matrix.scales.unsqueeze(1), kOutputUnit, 1), largest_norm);
}

}  // namespace

SharedWeights CpuBackend::store(const Tensor& matrix, WeightArena& arena) const {
  if (options().storage == Storage::trainable) return Backend::store(matrix, arena);
  return options().storage == Storage::int8 ? pack(quantize(matrix), arena.spare)
                                            : pack(matrix, arena.spare);
}

}  // namespace tolk::ops::cpu
