#pragma once

#include "ops/kernels/matrix.h"
#include "ops/steps.h"

namespace tolk::kernels {

// `weight` is contiguous, and the other two are laid out like it.
void muon(const Matrix& weight, const float* gradient, float* momentum, const MuonStep& step);

}  // namespace tolk::kernels
