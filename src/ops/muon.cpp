#include <cmath>
#include <map>

#include "ops/backend.h"

namespace tolk::ops {
namespace {

// x: [count, rows, columns]
Tensor orthogonalize(Tensor x) {
  if (x.size(1) > x.size(2)) return orthogonalize(x.mT()).mT();
  const auto [a, b, c] = MuonStep::kCoefficients;
  const auto norm = [](const Tensor& matrices) {
    return matrices.norm(2, {1, 2}, true) + MuonStep::kTiny;
  };
  x = x / norm(x);
  x = x / norm(x.bmm(x.mT())).sqrt();
  for (int i = 0; i < MuonStep::kIterations; ++i) {
    const Tensor gram = x.bmm(x.mT());
    x = x.baddbmm(gram.baddbmm(gram, gram, b, c), x, a);
  }
  return x;
}

}  // namespace

// Muon (Jordan et al. 2024): each weight moves along its Nesterov momentum, orthogonalised. The
// Newton-Schulz iteration starts from X / √‖X Xᵀ‖, a tighter bound on the largest singular value
// than the usual ‖X‖, so three rounds do in place of the usual five.
void Backend::muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step,
                          const UpdateGate& gate) const {
  if (matrices.empty()) return;
  // A closed gate makes the gradient 0, and each factor 1.
  const auto gated = [&](double open, double closed) {
    return at::full({}, closed, matrices.front().weight.options()).masked_fill_(gate.is_open, open);
  };

  // Equal shapes go together, since one small matrix cannot keep a GPU busy.
  std::map<std::vector<int64_t>, std::vector<MuonTensors>> by_shape;
  for (const MuonTensors& matrix : matrices)
    by_shape[matrix.weight.sizes().vec()].push_back(matrix);
  for (const auto& [shape, group] : by_shape) {
    std::vector<Tensor> weights;
    std::vector<Tensor> gradients;
    std::vector<Tensor> momenta;
    for (const auto& [weight, gradient, momentum] : group) {
      weights.push_back(weight);
      gradients.push_back(gradient);
      momenta.push_back(momentum);
    }
    const Tensor scaled = (at::stack(gradients) * (gate.gradient_scale * step.gradient_scale))
                              .masked_fill_(gate.is_open.logical_not(), 0);
    at::_foreach_mul_(momenta, gated(MuonStep::kMomentum, 1));
    at::_foreach_add_(momenta, scaled.unbind());
    const Tensor updates = orthogonalize(scaled.add(at::stack(momenta), MuonStep::kMomentum));
    const double rate = step.rate * std::sqrt(std::max(shape[0], shape[1]));
    at::_foreach_mul_(weights, gated(step.weight_scale, 1));
    at::_foreach_add_(weights, (updates * gated(-rate, 0)).contiguous().unbind());
  }
}

}  // namespace tolk::ops
