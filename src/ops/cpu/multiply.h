#pragma once

#include "ops/kernels/gemm.h"

namespace tolk::ops::cpu {

// kernels::gemm on all threads.
void multiply(const kernels::Gemm& task);

}  // namespace tolk::ops::cpu
