#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ops/tensor.h"

namespace tolk {

// What a parameter is for, which decides how it starts and how it is optimised.
enum class Role { matrix, embedding, gain, bias };

struct Parameter {
  std::string name;
  Role role;
  Tensor value;
};

using NamedTensors = std::map<std::string, Tensor>;

// Supplies each parameter while a model is built: at random, or from a file.
using WeightSource = std::function<Tensor(const std::string& name, at::IntArrayRef shape, Role)>;

// Drawn on the CPU, so that a seed gives the same model on any device.
WeightSource random_weights(at::Device device);

// Where a layer asks for its parameters. Each is listed once, under the scope's dotted name.
class Scope {
 public:
  Scope(const WeightSource& source, std::vector<Parameter>& parameters)
      : source_(&source), parameters_(&parameters) {}

  Scope operator/(const std::string& name) const;
  Tensor add(const std::string& name, at::IntArrayRef shape, Role role) const;

 private:
  const WeightSource* source_;
  std::vector<Parameter>* parameters_;
  std::string prefix_;
};

}  // namespace tolk
