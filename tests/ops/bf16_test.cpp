#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

#ifdef TOLK_WITH_KERNELS
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::test {
namespace {

Tensor rounded(const Tensor& x) { return x.to(at::kBFloat16).to(at::kDouble); }

// What oneDNN's brgemm is documented to do with a packed b.
void obvious_amx_tile(const kernels::AmxTile& tile) {
  const auto& [a, b, c] = tile;
  REQUIRE(a.columns % 32 == 0);
  const Tensor left = at::from_blob(a.data, {a.rows, a.columns}, {a.stride, 1}, at::kBFloat16);
  const Tensor pairs = at::from_blob(const_cast<kernels::Bf16*>(b),  // NOLINT(*-const-cast)
                                     {a.columns / 2, c.columns, 2}, at::kBFloat16);
  at::from_blob(c.data, {c.rows, c.columns}, {c.stride, 1})
      .copy_(rounded(left).mm(rounded(pairs).mT().flatten(0, 1)));
}

}  // namespace

TEST_CASE("a bf16 GEMM is the exact product of its rounded operands, on every path") {
  using ops::cpu::any_matrix_of;
  using ops::cpu::matrix_of;
  const auto [rows, depth, columns] = GENERATE(table<int64_t, int64_t, int64_t>(
      {{1, 1, 1}, {7, 33, 17}, {96, 128, 64}, {53, 1101, 67}, {35, 515, 300}, {33, 512, 1020}}));
  const bool transposes_a = GENERATE(false, true);
  const bool transposes_b = GENERATE(false, true);
  const auto type_of_b = GENERATE(at::kFloat, at::kBFloat16);
  CAPTURE(rows, depth, columns, transposes_a, transposes_b, type_of_b);
  at::manual_seed(11);
  const Tensor a = at::randn({rows, depth}).to(at::kBFloat16);
  const Tensor b = at::randn({depth, columns}).to(type_of_b);
  const Tensor start = at::randn({rows, columns});
  // With NaN around it, to show a read beyond its edge.
  const auto stored = [](const Tensor& x, bool transposes) {
    return at::constant_pad_nd(transposes ? x.t() : x, {1, 2}, NAN).contiguous().slice(1, 1, -2);
  };
  const Tensor stored_a = stored(a, transposes_a);
  const Tensor stored_b = stored(b, transposes_b);
  const Tensor expected = start + rounded(a).mm(rounded(b));
  const auto check = [&](const auto& multiply, void (*amx_tile)(const kernels::AmxTile&)) {
    const Tensor c = start.clone();
    multiply({.a = {any_matrix_of(stored_a), transposes_a},
              .b = {any_matrix_of(stored_b), transposes_b},
              .c = matrix_of(c),
              .accumulate = true,
              .multiply_amx_tile = amx_tile});
    check_close(c, expected);

    const Tensor result = at::full_like(start, NAN, at::kBFloat16);
    const Tensor room = start.clone();
    multiply({.a = {any_matrix_of(stored_a), transposes_a},
              .b = {any_matrix_of(stored_b), transposes_b},
              .c = matrix_of(room),
              .accumulate = true,
              .rounded = ops::cpu::bf16_matrix_of(result),
              .multiply_amx_tile = amx_tile});
    CHECK(rounded(result).allclose(expected, /*rtol=*/1.0 / 256, /*atol=*/1e-3));
  };
  on_every_target([&] {
    check(threaded::gemm, nullptr);  // by AMX, where there is one
    check(kernels::gemm, nullptr);
  });
  check(kernels::gemm, obvious_amx_tile);
  if (with_kernels()->is_faster_in_bf16()) check(kernels::gemm, threaded::multiply_amx_tile);
}

TEST_CASE("operations in bf16 stay within its rounding of fp64, forwards and backwards") {
  const Sequences sequences({3, 40, 131}, at::kCPU);
  at::manual_seed(12);
  const Tensor labels = at::randint(45, {174}, at::kLong);
  const std::vector<Operation> operations{
      [](const ops::Backend& backend, const Tensors& x) {
        // A large bias keeps ReLU's inputs from zero, where rounding would flip its gradient.
        const Tensor bias = 99 * x[1].detach().select(1, 0).sign();
        const Tensor hidden = backend.linear(x[0], x[1], bias, ops::Activation::relu);
        return Tensors{backend.linear(hidden, x[1].t(), x[2], ops::Activation::none)};
      },
      [&](const ops::Backend& backend, const Tensors& x) {
        return Tensors{backend.attention({x[0], x[0].flip(0), x[0].flip(1), 2}, sequences,
                                         sequences, ops::Mask::causal)};
      },
      [](const ops::Backend& backend, const Tensors& x) {
        return Tensors{backend.add_norm(x[0], x[0].flip(0), 0, {x[2], x[2].flip(0)}).normed};
      },
      [&](const ops::Backend& backend, const Tensors& x) {
        return Tensors{backend.output_loss(x[0], x[1] / 4, labels, {.smoothing = 0.1}).objective};
      }};
  const Operation& operation = operations[GENERATE(0, 1, 2, 3)];
  const Tensors inputs{at::randn({174, 22}), at::randn({45, 22}), at::randn({22})};
  const Tensors expected = outputs_and_gradients(operation, inputs, *backend_for(at::kDouble));
  const Tensors in_fp32 = outputs_and_gradients(operation, inputs, *with_kernels());
  on_every_target([&] {
    const Tensors actual = outputs_and_gradients(operation, inputs, *backend_for(at::kBFloat16));
    for (size_t i = 0; i < expected.size(); ++i) {
      if (expected[i].defined()) check_close(actual[i], expected[i], 0.015);
    }
    CHECK_FALSE(actual[1].allclose(in_fp32[1]));
  });
}

}  // namespace tolk::test
#endif
