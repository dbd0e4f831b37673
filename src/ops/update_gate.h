#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

// What an update needs to know of the whole gradient. It stays on the device, as a GPU would stand
// idle while the host read it. Both are scalars.
struct UpdateGate {
  Tensor is_open = at::ones({}, at::kBool);  // or else nothing may change
  Tensor gradient_scale = at::ones({});      // clipping

  // For a form that runs on the host: the step with this scale, or nothing.
  template <typename Step>
  std::optional<Step> read_into(Step step) const {
    step.gradient_scale *= gradient_scale.item<float>();
    return is_open.item<bool>() ? std::optional(step) : std::nullopt;
  }
};

}  // namespace tolk::ops
