#pragma once

#include "ops/tensor.h"

// Each operation has a plain LibTorch form, which runs anywhere and defines the result, and most
// have a CPU kernel. This file decides which one runs.
namespace tolk::ops {

#ifdef TOLK_WITH_KERNELS
constexpr bool kHasKernels = true;
#else
constexpr bool kHasKernels = false;
#endif

// True for fp32 on the CPU, outside PlainForms.
bool suits_kernels(const Tensor& input);
// Also outside MixedPrecision, where LibTorch multiplies, with the CPU's bf16 instructions if any.
bool suits_product_kernel(const Tensor& input);

// While it lives, this thread runs the plain forms.
class PlainForms {
 public:
  PlainForms();
  PlainForms(const PlainForms&) = delete;
  PlainForms& operator=(const PlainForms&) = delete;
  ~PlainForms();

 private:
  bool before_;
};

// While it lives, this thread's matrix products on `device` run in bf16. The weights stay fp32.
class MixedPrecision {
 public:
  MixedPrecision(at::Device device, bool enabled);
  MixedPrecision(const MixedPrecision&) = delete;
  MixedPrecision& operator=(const MixedPrecision&) = delete;
  ~MixedPrecision();

 private:
  at::DeviceType device_;
  bool before_;
};

}  // namespace tolk::ops
