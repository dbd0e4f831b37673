#pragma once

#include <map>
#include <variant>

#include "model/parameter_spec.h"
#include "ops/backend.h"

namespace tolk {

using NamedTensors = std::map<std::string, Tensor>;

// Supplies each parameter's values: at random, or from a file, where a matrix may be quantised.
using WeightValues = std::variant<Tensor, ops::Quantized>;
using WeightSource = std::function<WeightValues(const ParameterSpec&)>;

// Drawn on the CPU, so that a seed gives the same model on any device.
WeightSource random_weights();
WeightSource weights_from(NamedTensors weights);

struct Parameter : ParameterSpec {
  Tensor value;               // undefined once it is packed
  ops::SharedWeights matrix;  // if is_packed

  bool is_frozen() const { return !value.defined() || !value.requires_grad(); }
};

// A model's parameters, in the order of their list. Trainable ones are views of one flat buffer,
// and their gradients of another, so that one operation or message can cover them all.
class Parameters {
 public:
  Parameters(const ParameterSpecs& specs, const WeightSource& source, const ops::Backend& backend);

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  size_t size() const { return all_.size(); }
  const Parameter& operator[](size_t index) const { return all_[index]; }
  const Parameter& at(const std::string& name) const { return all_[index_.at(name)]; }

  // The rest is for trainable storage.
  const Tensor& flat_values() const { return flat_values_; }
  // Views of a buffer that is laid out like flat_values(), outside autograd.
  NamedTensors views_of(const Tensor& flat) const;

  // These get no gradient and no update. Call it before allocate_gradients().
  void freeze(const std::function<bool(const ParameterSpec&)>& is_frozen);
  // Returns the flat buffer, zeroed, to which backward passes will add the gradients.
  Tensor allocate_gradients();
  // The same values, as other leaves for autograd and without gradients so far.
  Parameters replica(const ops::Backend& backend) const;

 private:
  std::vector<Parameter> all_;
  std::map<std::string, size_t> index_;
  Tensor flat_values_;
};

}  // namespace tolk
