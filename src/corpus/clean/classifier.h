#pragma once

#include <span>
#include <vector>

#include "base/random.h"

namespace tolk::clean {

// An MLP with one hidden layer. It is small enough to need no tensor library.
class Classifier {
 public:
  struct Example {
    std::vector<float> features;
    size_t label = 0;
    float weight = 1;
  };

  // The examples only set the scale of each feature.
  Classifier(std::span<const Example> examples, size_t labels);

  // One epoch of stochastic gradient descent.
  void train(std::span<const Example> examples, float rate);
  std::vector<float> probabilities(std::span<const float> features) const;

 private:
  using Vector = std::vector<float>;
  using Layer = std::vector<Vector>;  // [input, and last a bias][output]

  std::array<Vector, 3> forward(std::span<const float> features) const;

  Random random_{0};
  Vector mean_;
  Vector deviation_;
  Layer hidden_;
  Layer output_;
};

}  // namespace tolk::clean
