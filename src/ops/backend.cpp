#include "ops/backend.h"

#include <ATen/autocast_mode.h>

#include <utility>

namespace tolk::ops {
namespace {

thread_local bool plain_only = false;

}  // namespace

bool suits_kernels(const Tensor& input) {
  return input.is_cpu() && input.scalar_type() == at::kFloat && !plain_only;
}

bool suits_product_kernel(const Tensor& input) {
  return suits_kernels(input) && !at::autocast::is_autocast_enabled(at::kCPU);
}

PlainForms::PlainForms() : before_(std::exchange(plain_only, true)) {}

PlainForms::~PlainForms() { plain_only = before_; }

MixedPrecision::MixedPrecision(at::Device device, bool enabled)
    : device_(device.type()), before_(at::autocast::is_autocast_enabled(device_)) {
  at::autocast::set_autocast_dtype(device_, at::kBFloat16);
  at::autocast::set_autocast_enabled(device_, enabled);
}

MixedPrecision::~MixedPrecision() {
  at::autocast::set_autocast_enabled(device_, before_);
  at::autocast::clear_cache();  // it holds bf16 copies of weights that are about to change
}

}  // namespace tolk::ops
