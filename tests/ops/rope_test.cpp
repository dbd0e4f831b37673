#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

namespace tolk::test {

TEST_CASE("a rotation is a product of complex numbers, forwards and backwards") {
  const int64_t half = GENERATE(1, 5, 16, 19);
  constexpr int64_t kTokens = 301;
  constexpr int64_t kHeads = 3;
  at::manual_seed(7);
  const Tensor angles = 10 * at::randn({kTokens, half}, at::kDouble);
  const Operation rope = [&](const ops::Backend& backend, const Tensors& x) {
    return Tensors{
        backend.rope(x[0], at::cat({angles.cos(), angles.sin()}, 1).to(x[0].dtype()), kHeads)};
  };
  const Operation multiply = [&](const ops::Backend& /*backend*/, const Tensors& x) {
    const auto parts =
        x[0].slice(1, 0, kHeads * 2 * half).reshape({kTokens, kHeads, 2, half}).unbind(2);
    const Tensor z =
        at::complex(parts[0], parts[1]) * at::polar(at::ones_like(angles), angles).unsqueeze(1);
    return Tensors{at::cat(
        {at::stack({at::real(z), at::imag(z)}, 2).flatten(1), x[0].slice(1, kHeads * 2 * half)},
        1)};
  };
  const Tensors input{at::randn({kTokens, (kHeads * 2 * half) + 7})};
  check_agreement(rope, multiply, input);
  check_agreement(rope, multiply, input, plain_forms());
}

}  // namespace tolk::test
