#pragma once

namespace tolk {

// The numbers of one Adam update, for one tensor.
struct AdamStep {
  float gradient_scale;  // clipping
  float beta1;
  float beta2;
  float epsilon;
  float rate;                 // over the bias correction 1 - beta1^step
  float variance_correction;  // 1 / sqrt(1 - beta2^step)
  float weight_scale;         // decoupled weight decay
};

}  // namespace tolk
