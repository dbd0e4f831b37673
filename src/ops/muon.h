#pragma once

#include "ops/steps.h"
#include "ops/tensor.h"

namespace tolk::ops {

// Contiguous matrices of one shape.
struct MuonTensors {
  Tensor weight;
  Tensor gradient;
  Tensor momentum;
};

// Muon (Jordan et al. 2024): each weight moves along its Nesterov momentum, orthogonalised. The
// iteration starts from X / √‖X Xᵀ‖, a tighter bound on the largest singular value than the usual
// ‖X‖, so three rounds do in place of the usual five.
void muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step);

}  // namespace tolk::ops
