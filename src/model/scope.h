#pragma once

#include "model/parameters.h"

namespace tolk {

// Where a layer declares its parameters, under the scope's dotted name. Layers are built twice:
// first to list those, which allocates nothing, and then on the Parameters made from that list.
class Scope {
 public:
  explicit Scope(ParameterSpecs& list) : list_(&list) {}
  Scope(const Parameters& parameters, const ops::Backend& backend)
      : parameters_(&parameters), backend_(&backend) {}

  Scope operator/(const std::string& name) const {
    Scope inner = *this;
    inner.prefix_ += name + ".";
    return inner;
  }

  Tensor add(const std::string& name, std::vector<int64_t> shape, Role role,
             std::optional<HeadAxis> heads = {}) const {
    return declare({prefix_ + name, std::move(shape), role, false, std::move(heads)}).value;
  }

  // A matrix [outputs, inputs] that is only multiplied by or looked up in, and so can be packed.
  ops::SharedWeights add_matrix(const std::string& name, std::vector<int64_t> shape, Role role,
                                std::optional<HeadAxis> heads = {}) const {
    return declare({prefix_ + name, std::move(shape), role, true, std::move(heads)}).matrix;
  }

  // The bias that goes with such a matrix.
  Tensor add_bias(int64_t outputs, std::optional<HeadAxis> heads) const {
    const Tensor bias = add("bias", {outputs}, Role::bias, std::move(heads));
    return bias.defined() ? backend_->as_stored(bias) : bias;
  }

  // A tensor that is computed, not learnt.
  Tensor constant(const std::function<Tensor()>& compute) const {
    return parameters_ != nullptr ? compute().to(backend_->tensor_options()) : Tensor();
  }

 private:
  Parameter declare(ParameterSpec spec) const {
    if (parameters_ != nullptr) return parameters_->at(spec.name);
    list_->push_back(std::move(spec));
    return {};
  }

  ParameterSpecs* list_ = nullptr;
  const Parameters* parameters_ = nullptr;
  const ops::Backend* backend_ = nullptr;
  std::string prefix_;
};

}  // namespace tolk
