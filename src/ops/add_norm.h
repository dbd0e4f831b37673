#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

constexpr double kNormEpsilon = 1e-5;

struct NormWeights {
  Tensor gain;  // [width]
  Tensor bias;  // [width]
};

struct SumAndNorm {
  Tensor sum;
  Tensor normed;
};

// Masks come from LibTorch's generator, so at::manual_seed() repeats them.
Tensor dropout(const Tensor& x, double rate);

Tensor layer_norm(const Tensor& x, const NormWeights& norm);

// Over the last dimension.
Tensor rms_norm(const Tensor& x, const Tensor& gain);

// sum = residual + dropout(update), and its layer norm. All are [tokens, width].
SumAndNorm add_norm(const Tensor& residual, const Tensor& update, double dropout_rate,
                    const NormWeights& norm);

}  // namespace tolk::ops
