#include "model/parameters.h"

#include <cmath>
#include <ranges>

namespace tolk {
namespace {

Tensor initial_value(const ParameterSpec& spec) {
  const auto& shape = spec.shape;
  if (spec.role == Role::gain) return at::ones(shape);
  if (spec.role == Role::bias) return at::zeros(shape);
  // Scaled by √d_model, an embedding has unit variance.
  if (spec.role != Role::matrix) return at::randn(shape) / std::sqrt(shape[1]);
  const double bound = std::sqrt(6.0 / static_cast<double>(shape[0] + shape[1]));  // Glorot
  return at::empty(shape).uniform_(-bound, bound);
}

// In a flat buffer each parameter starts a cache line, with zeros between.
int64_t room_for(const ParameterSpec& spec) { return (spec.size() + 15) / 16 * 16; }

Tensor flat_buffer(auto&& specs, const at::TensorOptions& options) {
  int64_t size = 0;
  for (const ParameterSpec& spec : specs) size += room_for(spec);
  return at::zeros({size}, options);
}

// The view at `offset`, which then moves on to the next.
Tensor next_view(const Tensor& flat, const ParameterSpec& spec, int64_t& offset) {
  return flat.narrow(0, std::exchange(offset, offset + room_for(spec)), spec.size())
      .view(spec.shape)
      .variable_data();
}

}  // namespace

WeightSource random_weights() { return initial_value; }

WeightSource weights_from(NamedTensors weights) {
  return [all = std::move(weights)](const ParameterSpec& spec) {
    TORCH_CHECK(all.at(spec.name).sizes() == spec.shape, spec.name, " has the wrong shape");
    return all.at(spec.name).detach();
  };
}

Parameters::Parameters(const ParameterSpecs& specs, const WeightSource& source,
                       const ops::Backend& backend) {
  const bool is_trainable = backend.options().storage == ops::Storage::trainable;
  // In inference, biases and gains share a buffer too: a step finds them with fewer cache misses.
  const auto is_flat = [&](const ParameterSpec& spec) {
    return is_trainable || spec.shape.size() == 1;
  };
  const Tensor flat = flat_buffer(specs | std::views::filter(is_flat), backend.tensor_options());
  if (is_trainable) flat_values_ = flat;
  int64_t offset = 0;
  ops::WeightArena arena;
  for (const ParameterSpec& spec : specs) {
    index_[spec.name] = all_.size();
    const WeightValues given = source(spec);
    const auto* quantized = std::get_if<ops::Quantized>(&given);
    if (quantized != nullptr && spec.is_packed && backend.options().storage == ops::Storage::int8) {
      const ops::SharedWeights matrix = backend.store_int8(*quantized, arena);
      all_.push_back({spec, matrix->plain(), matrix});
      continue;
    }
    Tensor value = (quantized != nullptr ? quantized->to_float() : std::get<Tensor>(given))
                       .to(backend.tensor_options());
    if (is_flat(spec))
      value = next_view(flat, spec, offset).copy_(value).requires_grad_(is_trainable);
    const ops::SharedWeights matrix = spec.is_packed ? backend.store(value, arena) : nullptr;
    all_.push_back({spec, matrix ? matrix->plain() : value, matrix});
  }
}

NamedTensors Parameters::views_of(const Tensor& flat) const {
  NamedTensors views;
  int64_t offset = 0;
  for (const Parameter& parameter : all_)
    views[parameter.name] = next_view(flat, parameter, offset);
  return views;
}

Parameters Parameters::replica(const ops::Backend& backend) const {
  Parameters other = *this;
  ops::WeightArena arena;
  for (Parameter& parameter : other.all_) {
    parameter.value = parameter.value.variable_data().requires_grad_(!parameter.is_frozen());
    if (parameter.is_packed) parameter.matrix = backend.store(parameter.value, arena);
  }
  return other;
}

void Parameters::freeze(const std::function<bool(const ParameterSpec&)>& is_frozen) {
  for (const Parameter& parameter : all_) {
    if (is_frozen(parameter)) parameter.value.requires_grad_(false);
  }
}

Tensor Parameters::allocate_gradients() {
  auto trained = all_ | std::views::filter(std::not_fn(&Parameter::is_frozen));
  Tensor flat = flat_buffer(trained, flat_values_.options());
  int64_t offset = 0;
  for (const Parameter& parameter : trained)
    parameter.value.mutable_grad() = next_view(flat, parameter, offset);
  return flat;
}

}  // namespace tolk
