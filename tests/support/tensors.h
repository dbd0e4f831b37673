#pragma once

#include <catch2/catch_test_macros.hpp>

#include "model/transformer.h"

namespace tolk::test {

// Relative to the largest expected value, since small entries are sums of large ones. The floor is
// for tensors that are zero but for rounding, such as the gradient of a key's bias.
inline void check_close(const Tensor& actual, const Tensor& expected, double tolerance = 2e-5) {
  REQUIRE(actual.sizes().vec() == expected.sizes().vec());
  const auto error = (actual.cpu() - expected.cpu()).abs().max().item<double>();
  CHECK(error <= (tolerance * expected.abs().max().item<double>()) + 1e-6);
}

// Small, with no size that is a multiple of a vector's length.
inline ModelOptions odd_model() {
  ModelOptions options;
  options.encoder_layers = 2;
  options.decoder_layers = 3;
  options.d_model = 22;
  options.d_ff = 37;
  options.heads = 3;
  options.d_k = 5;
  options.d_v = 9;
  options.max_positions = 64;
  return options;
}

// Biases and gains are random too, so that a mistake in using them shows.
inline WeightSource noisy_weights(uint64_t seed) {
  at::manual_seed(seed);
  return [](const ParameterSpec& spec) {
    return std::get<Tensor>(random_weights()(spec)) + 0.1 * at::randn(spec.shape);
  };
}

inline int64_t count_weights(const NamedTensors& weights) {
  int64_t count = 0;
  for (const auto& [name, weight] : weights) count += weight.numel();
  return count;
}

}  // namespace tolk::test
