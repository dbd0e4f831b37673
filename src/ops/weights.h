#pragma once

#include <memory>

#include "ops/activation.h"

namespace tolk::ops {

// Only the first has gradients. The others are for inference; without the CPU's kernels they are
// held as plain tensors.
enum class Storage { trainable, packed, int8 };

// A matrix [outputs, inputs], in whatever form it is held.
class Weights {
 public:
  virtual ~Weights() = default;

  // activation(x Wᵀ + bias). `bias` may be undefined.
  virtual Tensor multiply(const Tensor& x, const Tensor& bias, Activation activation) const = 0;
  // [count] -> [count, inputs]
  virtual Tensor rows(const Tensor& indices) const = 0;
  // The matrix of just these outputs, [count].
  virtual std::shared_ptr<const Weights> only(const Tensor& outputs) const = 0;
  // Undefined once it is packed.
  virtual Tensor plain() const { return {}; }
};

using SharedWeights = std::shared_ptr<const Weights>;

// Bytes for the next matrices, so that small ones share huge pages.
struct WeightArena {
  Tensor spare;
};

// Each row is rounded to whole multiples of its own scale. Doing it again changes nothing.
struct Quantized {
  Tensor values;  // [outputs, inputs]
  Tensor scales;  // [outputs]
  int bits;       // 8 for values up to 127, and 7 for up to 63

  Tensor to_float() const { return values.to(at::kFloat).mul_(scales.unsqueeze(1)); }
};

Quantized quantize(const Tensor& matrix, int bits);

}  // namespace tolk::ops
