#pragma once

#include "ops/kernels/matrix.h"
#include "ops/steps.h"

namespace tolk::kernels {

struct AdamArrays {
  float* weight;
  const float* gradient;
  float* mean;
  float* variance;
};

void adam(const AdamArrays& arrays, const AdamStep& step, Range elements);
double sum_of_squares(const float* x, Range elements);

}  // namespace tolk::kernels
