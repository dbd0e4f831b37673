#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

namespace tolk::test {

using ops::Activation;
using ops::Storage;

namespace {

ops::SharedWeights stored(Storage storage, const Tensor& matrix, int bits) {
  ops::WeightArena arena;
  const ops::SharedBackend backend = ops::make_backend({.storage = storage});
  return storage == Storage::int8 ? backend->store_int8(ops::quantize(matrix, bits), arena)
                                  : backend->store(matrix, arena);
}

// Without dot products, the eighth bit of the weights is taken from the inputs.
double coarseness(int bits) { return bits > with_kernels()->weight_bits() ? 2 : 1; }

}  // namespace

TEST_CASE("packed weights give the plain form's result, and each row whatever its batch") {
  if (!ops::kHasKernels) SKIP("this build has no kernel to compare");
  const auto [rows, inputs, outputs] = GENERATE(table<int64_t, int64_t, int64_t>(
      {{1, 1, 1}, {2, 7, 17}, {3, 64, 64}, {11, 131, 203}, {10, 65, 1001}, {107, 2051, 70}}));
  const auto [storage, bits] =
      GENERATE(table<Storage, int>({{Storage::packed, 0}, {Storage::int8, 7}, {Storage::int8, 8}}));
  const auto activation = GENERATE(Activation::none, Activation::relu, Activation::swish);
  CAPTURE(rows, inputs, outputs, storage, bits, activation);
  at::manual_seed(1);
  const Tensor x = at::randn({rows, inputs + 3}).slice(1, 3) * at::randn({rows, 1}).exp();
  const Tensor matrix = at::randn({outputs, inputs});
  const Tensor bias = activation == Activation::swish ? Tensor() : at::randn({outputs});
  const Tensor held = storage == Storage::int8 ? ops::quantize(matrix, bits).to_float() : matrix;
  const Tensor expected = backend_for(at::kDouble)
                              ->linear(x.to(at::kDouble), held.to(at::kDouble),
                                       bias.defined() ? bias.to(at::kDouble) : bias, activation);
  const ops::SharedWeights weights = stored(storage, matrix, bits);
  on_every_target([&] {
    const Tensor actual = weights->multiply(x, bias, activation);
    // Inputs are rounded to steps of about a thirtieth of their deviation.
    check_close(actual, expected, storage == Storage::int8 ? 0.025 * coarseness(bits) : 2e-5);
    if (activation == Activation::swish)
      return;  // LibTorch's, which rounds a tensor's end otherwise
    CHECK(weights->multiply(x.slice(0, -1), bias, activation).equal(actual.slice(0, -1)));
    const Tensor some = at::randint(outputs, {70}, at::kLong);
    CHECK(weights->only(some)
              ->multiply(x, bias.index({some}), activation)
              .equal(actual.index_select(1, some)));
  });
  const Tensor indices = at::randint(outputs, {5}, at::kLong);
  CHECK(weights->rows(indices).equal(held.index_select(0, indices)));
}

TEST_CASE("int8 sums do not overflow, even if all their terms are the largest") {
  at::manual_seed(2);
  const Tensor signs =
      at::cat({at::ones({1, 192}), -at::ones({1, 192}), at::randn({30, 192}).sign()});
  const int bits = GENERATE(7, 8);
  const ops::SharedWeights weights = stored(Storage::int8, signs, bits);
  on_every_target([&] {
    check_close(weights->multiply(signs, {}, Activation::none), signs.mm(signs.t()),
                0.04 * coarseness(bits));
  });
}

TEST_CASE("with dot products, int8 multiplies whole numbers exactly") {
  if (!ops::kHasKernels || with_kernels()->weight_bits() < 8) SKIP("this CPU has no dot products");
  at::manual_seed(4);
  const auto whole_numbers = [](int64_t rows) {
    return at::cat({at::full({rows, 1}, 127.0F), at::randint(-127, 128, {rows, 300}, at::kFloat)},
                   1);
  };
  const Tensor x = whole_numbers(13);
  const Tensor matrix = whole_numbers(70);
  CHECK(stored(Storage::int8, matrix, 8)
            ->multiply(x, {}, Activation::none)
            .equal(x.to(at::kDouble).mm(matrix.t().to(at::kDouble)).to(at::kFloat)));
}

TEST_CASE("rounding to int8 errs by half a step at most, and changes nothing the second time") {
  at::manual_seed(3);
  const Tensor matrix =
      at::cat({at::randn({200, 50}) * (3 * at::randn({200, 1})).exp(), at::zeros({1, 50})});
  const int bits = GENERATE(7, 8);
  const ops::Quantized once = ops::quantize(matrix, bits);
  CHECK(((once.to_float() - matrix).abs() <= 0.5001 * once.scales.unsqueeze(1)).all().item<bool>());
  CHECK(once.values.abs().max().item<int>() == (bits == 7 ? 63 : 127));
  CHECK(ops::quantize(once.to_float(), bits).to_float().equal(once.to_float()));
}

}  // namespace tolk::test
