#include "model/embedding.h"

#include <cmath>

#include "ops/add_norm.h"

namespace tolk {

Tensor sinusoids(int64_t positions, int64_t width) {
  const Tensor frequencies = at::pow(10000.0, at::arange(0, width, 2, at::kDouble) / -width);
  const Tensor angles = at::outer(at::arange(positions, at::kDouble), frequencies);
  return at::stack({angles.sin(), angles.cos()}, 2).flatten(1).slice(1, 0, width).to(at::kFloat);
}

Embedding::Embedding(const Scope& scope, const ModelOptions& options, Tensor table)
    : table_(std::move(table)),
      positions_(
          options.positions == Positions::learned
              ? scope.add("positions", {options.max_positions, options.d_model}, Role::embedding)
              : sinusoids(options.max_positions, options.d_model).to(table_.options())) {}

Tensor Embedding::operator()(const Tensor& tokens, const Tensor& positions,
                             const Context& context) const {
  const Tensor scaled = at::embedding(table_, tokens) * std::sqrt(table_.size(1));
  return ops::dropout(scaled + at::embedding(positions_, positions), context.dropout);
}

}  // namespace tolk
