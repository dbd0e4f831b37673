#include "ops/backend.h"

namespace tolk::ops {
namespace {

class PlainWeights final : public Weights {
 public:
  PlainWeights(SharedBackend backend, Tensor matrix)
      : backend_(std::move(backend)), matrix_(std::move(matrix)) {}

  Tensor multiply(const Tensor& x, const Tensor& bias, Activation activation) const override {
    return backend_->linear(x, matrix_, bias, activation);
  }
  Tensor rows(const Tensor& indices) const override {
    return backend_->embedding(matrix_, indices).to(backend_->tensor_options());
  }
  SharedWeights only(const Tensor& outputs) const override {
    return std::make_shared<PlainWeights>(backend_, matrix_.index_select(0, outputs));
  }
  Tensor plain() const override { return matrix_; }

 private:
  SharedBackend backend_;
  Tensor matrix_;
};

}  // namespace

SharedWeights Backend::store(const Tensor& matrix, WeightArena& arena) const {
  if (options_.storage == Storage::int8) return store_int8(quantize(matrix, weight_bits()), arena);
  return std::make_shared<PlainWeights>(shared_from_this(), as_stored(matrix));
}

SharedWeights Backend::store_int8(const Quantized& matrix, WeightArena& /*arena*/) const {
  return std::make_shared<PlainWeights>(shared_from_this(),
                                        as_stored(matrix.to_float().to(tensor_options())));
}

Quantized quantize(const Tensor& matrix, int bits) {
  const Tensor largest = at::maximum(matrix.amax(1), -matrix.amin(1)).clamp_min(1e-30);
  // With its last 8 bits clear, a scale's multiples are exact.
  const Tensor scales = (largest / at::full_like(largest, (1 << (bits - 1)) - 1))
                            .view(at::kInt)
                            .bitwise_and(~0xFF)
                            .view(at::kFloat);
  return {(matrix / scales.unsqueeze(1)).round_().to(at::kChar), scales, bits};
}

}  // namespace tolk::ops
