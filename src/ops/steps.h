#pragma once

#include <array>

// The numbers of an optimizer's update, which its plain form and its kernel share.
namespace tolk {

struct AdamStep {
  float gradient_scale;  // UpdateGate multiplies clipping's factor into it
  float beta1;
  float beta2;
  float epsilon;
  float rate;                 // over the bias correction 1 - beta1^step
  float variance_correction;  // 1 / sqrt(1 - beta2^step)
  float weight_scale;         // decoupled weight decay
};

struct MuonStep {
  float gradient_scale;
  float rate;  // of an update whose root mean square is about 1
  float weight_scale;

  static constexpr float kMomentum = 0.95F;
  // Newton-Schulz: with A = X Xᵀ, X ← (a + b A + c A²) X draws singular values towards 1.
  static constexpr std::array kCoefficients{3.4445F, -4.775F, 2.0315F};
  static constexpr int kIterations = 3;
  // Added to norms. Its square must not underflow, or the iteration would start above 1 and
  // diverge.
  static constexpr float kTiny = 1e-15F;
};

}  // namespace tolk
