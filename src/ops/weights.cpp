#include "ops/backend.h"
#include "ops/kernels/packed.h"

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
    return backend_->embedding(matrix_, indices);
  }
  Tensor plain() const override { return matrix_; }

 private:
  SharedBackend backend_;
  Tensor matrix_;
};

}  // namespace

SharedWeights Backend::store(const Tensor& matrix, WeightArena& /*arena*/) const {
  return std::make_shared<PlainWeights>(
      shared_from_this(), options_.storage == Storage::int8 ? quantize(matrix).to_float() : matrix);
}

Quantized quantize(const Tensor& matrix) {
  const auto [least, most] = matrix.aminmax(1);
  const Tensor largest = at::maximum(most, -least).clamp_min(1e-30);
  // With its last 8 bits clear, a scale's multiples are exact.
  const Tensor scales = (largest / at::full_like(largest, kernels::kLargestWeight))
                            .view(at::kInt)
                            .bitwise_and(~0xFF)
                            .view(at::kFloat);
  return {.values = (matrix / scales.unsqueeze(1)).round_().to(at::kChar), .scales = scales};
}

}  // namespace tolk::ops
