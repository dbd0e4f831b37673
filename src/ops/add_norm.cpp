#include "ops/backend.h"

namespace tolk::ops {

Tensor Norm::operator()(const Tensor& x) const {
  const Tensor wide = x.to(gain.scalar_type());
  if (style.kind == NormKind::layer)
    return at::layer_norm(wide, {x.size(-1)}, gain, bias, style.epsilon);
  const Tensor scaled = wide * (wide.square().mean(-1, true) + style.epsilon).rsqrt() * gain;
  return bias.defined() ? scaled + bias : scaled;
}

Tensor Backend::dropout(const Tensor& x, const Dropout& dropout) const {
  return dropout.rate == 0 ? x : at::dropout(x, dropout.rate, /*train=*/true);
}

SumAndNorm Backend::add_norm(const Tensor& residual, const Tensor& update, const Dropout& dropout,
                             const Norm& norm) const {
  const Tensor sum = residual + this->dropout(update, dropout);
  return {.sum = sum, .normed = norm(sum)};
}

}  // namespace tolk::ops
