#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

namespace tolk::test {

using ops::Activation;
using ops::Storage;

namespace {

ops::SharedWeights stored(Storage storage, const Tensor& matrix) {
  ops::WeightArena arena;
  return ops::make_backend({.storage = storage})->store(matrix, arena);
}

}  // namespace

TEST_CASE("packed weights give the plain form's result, and each row whatever its batch") {
  if (!ops::kHasKernels) SKIP("this build has no kernel to compare");
  const auto [rows, inputs, outputs] = GENERATE(table<int64_t, int64_t, int64_t>(
      {{1, 1, 1}, {2, 7, 17}, {3, 64, 64}, {11, 131, 203}, {10, 65, 1001}, {107, 2051, 70}}));
  const auto storage = GENERATE(Storage::packed, Storage::int8);
  const auto activation = GENERATE(Activation::none, Activation::relu, Activation::swish);
  CAPTURE(rows, inputs, outputs, storage, activation);
  at::manual_seed(1);
  const Tensor x = at::randn({rows, inputs + 3}).slice(1, 3) * at::randn({rows, 1}).exp();
  const Tensor matrix = at::randn({outputs, inputs});
  const Tensor bias = activation == Activation::swish ? Tensor() : at::randn({outputs});
  const Tensor held = storage == Storage::int8 ? ops::quantize(matrix).to_float() : matrix;
  const Tensor expected = backend_for(at::kDouble)
                              ->linear(x.to(at::kDouble), held.to(at::kDouble),
                                       bias.defined() ? bias.to(at::kDouble) : bias, activation);
  const ops::SharedWeights weights = stored(storage, matrix);
  on_every_target([&] {
    const Tensor actual = weights->multiply(x, bias, activation);
    // Inputs are rounded to steps of about a thirtieth of their deviation.
    check_close(actual, expected, storage == Storage::int8 ? 0.025 : 2e-5);
    if (activation == Activation::swish)
      return;  // LibTorch's, which rounds a tensor's end otherwise
    CHECK(weights->multiply(x.slice(0, -1), bias, activation).equal(actual.slice(0, -1)));
  });
  const Tensor indices = at::randint(outputs, {5}, at::kLong);
  CHECK(weights->rows(indices).equal(held.index_select(0, indices)));
}

TEST_CASE("int8 sums do not overflow, even if all their terms are the largest") {
  at::manual_seed(2);
  const Tensor signs =
      at::cat({at::ones({1, 192}), -at::ones({1, 192}), at::randn({30, 192}).sign()});
  const ops::SharedWeights weights = stored(Storage::int8, signs);
  on_every_target([&] {
    check_close(weights->multiply(signs, {}, Activation::none), signs.mm(signs.t()), 0.04);
  });
}

TEST_CASE("rounding to int8 errs by half a step at most, and changes nothing the second time") {
  at::manual_seed(3);
  const Tensor matrix =
      at::cat({at::randn({200, 50}) * (3 * at::randn({200, 1})).exp(), at::zeros({1, 50})});
  const ops::Quantized once = ops::quantize(matrix);
  CHECK(((once.to_float() - matrix).abs() <= 0.5001 * once.scales.unsqueeze(1)).all().item<bool>());
  CHECK(once.values.abs().max().item<int>() == 63);
  CHECK(ops::quantize(once.to_float()).to_float().equal(once.to_float()));
}

}  // namespace tolk::test
