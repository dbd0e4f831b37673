#include "model/parameters.h"

#include <cmath>

namespace tolk {
namespace {

Tensor initial_value(at::IntArrayRef shape, Role role) {
  if (role == Role::gain) return at::ones(shape);
  if (role == Role::bias) return at::zeros(shape);
  // Scaled by √d_model, an embedding has unit variance.
  if (role != Role::matrix) return at::randn(shape) / std::sqrt(shape[1]);
  const double bound = std::sqrt(6.0 / static_cast<double>(shape[0] + shape[1]));  // Glorot
  return at::empty(shape).uniform_(-bound, bound);
}

}  // namespace

double count_weights(const NamedTensors& weights) {
  int64_t count = 0;
  for (const auto& [name, weight] : weights) count += weight.numel();
  return static_cast<double>(count);
}

WeightSource random_weights() {
  return [](const std::string& /*name*/, at::IntArrayRef shape, Role role) {
    return initial_value(shape, role);
  };
}

WeightSource weights_from(NamedTensors weights) {
  return [all = std::move(weights)](const std::string& name, at::IntArrayRef shape, Role /*role*/) {
    TORCH_CHECK(all.at(name).sizes() == shape, name, " has the wrong shape");
    return all.at(name).detach();
  };
}

Scope Scope::operator/(const std::string& name) const {
  Scope inner = *this;
  inner.prefix_ += name + ".";
  return inner;
}

Tensor Scope::add(const std::string& name, at::IntArrayRef shape, Role role) const {
  Tensor value = (*source_)(prefix_ + name, shape, role).to(tensor_options());
  if (backend_->options().storage == ops::Storage::trainable) {
    parameters_->push_back({prefix_ + name, role, value.requires_grad_()});
  }
  return value;
}

}  // namespace tolk
