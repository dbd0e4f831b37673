#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>
#include "ops/backend.h"

namespace tolk {

// What a parameter is for, which decides how it starts and how it is optimised.
enum class Role { matrix, embedding, table, gain, bias };

struct Parameter {
  std::string name;
  Role role;
  Tensor value;
};

using NamedTensors = std::map<std::string, Tensor>;

double count_weights(const NamedTensors& weights);

// Supplies each parameter while a model is built: at random, or from a file.
using WeightSource = std::function<Tensor(const std::string& name, at::IntArrayRef shape, Role)>;

// Drawn on the CPU, so that a seed gives the same model on any device.
WeightSource random_weights();

// Views of `weights`.
WeightSource weights_from(NamedTensors weights);

// Where a layer asks for its parameters. In a trainable model each is listed once, under the
// scope's dotted name.
class Scope {
 public:
  Scope(const WeightSource& source, std::vector<Parameter>& parameters, const ops::Backend& backend,
        ops::WeightArena& arena)
      : source_(&source), parameters_(&parameters), backend_(&backend), arena_(&arena) {}

  at::TensorOptions tensor_options() const { return backend_->tensor_options(); }
  Scope operator/(const std::string& name) const;
  Tensor add(const std::string& name, at::IntArrayRef shape, Role role) const;
  ops::SharedWeights add_matrix(const std::string& name, at::IntArrayRef shape, Role role) const {
    return backend_->store(add(name, shape, role), *arena_);
  }

 private:
  const WeightSource* source_;
  std::vector<Parameter>* parameters_;
  const ops::Backend* backend_;
  ops::WeightArena* arena_;
  std::string prefix_;
};

}  // namespace tolk
