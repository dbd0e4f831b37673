#include "corpus/clean/classifier.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tolk::clean {
namespace {

constexpr size_t kHiddenUnits = 32;

void add_scaled(std::vector<float>& to, const std::vector<float>& values, float scale) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += scale * values[i];
}

std::vector<float> multiply(const std::vector<std::vector<float>>& layer,
                            const std::vector<float>& inputs) {
  std::vector<float> outputs = layer.back();
  for (size_t i = 0; i < inputs.size(); ++i) add_scaled(outputs, layer[i], inputs[i]);
  return outputs;
}

void descend(std::vector<std::vector<float>>& layer, const std::vector<float>& inputs,
             const std::vector<float>& gradient, float rate) {
  for (size_t i = 0; i < inputs.size(); ++i) add_scaled(layer[i], gradient, -rate * inputs[i]);
  add_scaled(layer.back(), gradient, -rate);
}

}  // namespace

Classifier::Classifier(std::span<const Example> examples, size_t labels)
    : mean_(examples.front().features.size()),
      deviation_(mean_.size()),
      hidden_(mean_.size() + 1, Vector(kHiddenUnits)),
      output_(kHiddenUnits + 1, Vector(labels)) {
  const float share = 1 / static_cast<float>(examples.size());
  for (const Example& example : examples) add_scaled(mean_, example.features, share);
  for (size_t i = 0; i < mean_.size(); ++i) {
    float variance = 1e-3F;
    for (const Example& example : examples)
      variance += share * std::pow(example.features[i] - mean_[i], 2.0F);
    deviation_[i] = std::sqrt(variance);
  }
  for (Layer* layer : {&hidden_, &output_}) {
    for (Vector& weights : *layer) {
      for (float& weight : weights) weight = (static_cast<float>(random_.below(601)) - 300) / 1000;
    }
  }
}

// The standardised features, the hidden units, and the labels' probabilities.
std::array<Classifier::Vector, 3> Classifier::forward(std::span<const float> features) const {
  Vector inputs(features.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = std::clamp((features[i] - mean_[i]) / deviation_[i], -5.0F, 5.0F);
  Vector units = multiply(hidden_, inputs);
  for (float& unit : units) unit = std::max(unit, 0.0F);
  Vector outputs = multiply(output_, units);
  const float largest = std::ranges::max(outputs);
  for (float& output : outputs) output = std::exp(std::max(output - largest, -30.0F));
  const float sum = std::reduce(outputs.begin(), outputs.end());
  for (float& output : outputs) output /= sum;
  return {std::move(inputs), std::move(units), std::move(outputs)};
}

std::vector<float> Classifier::probabilities(std::span<const float> features) const {
  return forward(features).back();
}

void Classifier::train(std::span<const Example> examples, float rate) {
  std::vector<size_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  random_.shuffle(order);
  for (const size_t index : order) {
    const Example& example = examples[index];
    auto [inputs, units, gradient] = forward(example.features);
    gradient[example.label] -= 1;
    Vector unit_gradient(kHiddenUnits);
    for (size_t i = 0; i < kHiddenUnits; ++i) {
      if (units[i] == 0) continue;
      unit_gradient[i] =
          std::inner_product(gradient.begin(), gradient.end(), output_[i].begin(), 0.0F);
    }
    descend(output_, units, gradient, rate * example.weight);
    descend(hidden_, inputs, unit_gradient, rate * example.weight);
  }
}

}  // namespace tolk::clean
