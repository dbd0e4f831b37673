#include "model/parameters.h"

#include <cmath>

namespace tolk {
namespace {

Tensor initial_value(at::IntArrayRef shape, Role role) {
  if (role == Role::gain) return at::ones(shape);
  if (role == Role::bias) return at::zeros(shape);
  // Scaled by √d_model, an embedding has unit variance.
  if (role == Role::embedding) return at::randn(shape) / std::sqrt(shape[1]);
  const double bound = std::sqrt(6.0 / static_cast<double>(shape[0] + shape[1]));  // Glorot
  return at::empty(shape).uniform_(-bound, bound);
}

}  // namespace

WeightSource random_weights(at::Device device) {
  return [device](const std::string& /*name*/, at::IntArrayRef shape, Role role) {
    return initial_value(shape, role).to(device);
  };
}

Scope Scope::operator/(const std::string& name) const {
  Scope inner = *this;
  inner.prefix_ += name + ".";
  return inner;
}

Tensor Scope::add(const std::string& name, at::IntArrayRef shape, Role role) const {
  Tensor value = (*source_)(prefix_ + name, shape, role);
  parameters_->push_back({prefix_ + name, role, value.requires_grad_()});
  return value;
}

}  // namespace tolk
