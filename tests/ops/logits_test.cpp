#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

namespace tolk::test {

TEST_CASE("the fused output loss equals its plain form, forwards and backwards") {
  if (!ops::kHasKernels) SKIP("this build has no kernel to compare");
  // The last size takes several chunks.
  const auto [tokens, width, vocabulary] =
      GENERATE(table<int64_t, int64_t, int64_t>({{2, 3, 5}, {38, 17, 131}, {602, 9, 8191}}));
  const auto options =
      GENERATE(ops::LossOptions{0, 0}, ops::LossOptions{0.1, 0}, ops::LossOptions{0.2, 3});
  CAPTURE(tokens, vocabulary, options.smoothing, options.r_drop);
  at::manual_seed(8);
  const Tensor labels = at::randint(vocabulary, {tokens}, at::kLong);
  const Operation loss = [&](const ops::Backend& backend, const Tensors& x) {
    const ops::Loss sums = backend.output_loss(x[0], x[1], labels, options);
    return Tensors{sums.objective, sums.cross_entropy};
  };
  check_agreement(loss, loss, {at::randn({tokens, width}), at::randn({vocabulary, width})});
}

TEST_CASE("the output loss is LibTorch's smoothed cross-entropy, with logits far apart too") {
  at::manual_seed(9);
  const Tensor states = GENERATE(1, 100) * at::randn({11, 6});
  const Tensor weight = at::randn({23, 6});
  const Tensor labels = at::randint(23, {11}, at::kLong);
  check_close(
      with_kernels()->output_loss(states, weight, labels, {.smoothing = 0.1}).objective,
      at::cross_entropy_loss(states.mm(weight.t()), labels, {}, at::Reduction::Sum, -1, 0.1));
}

TEST_CASE("top tokens equal their plain form") {
  const auto [vocabulary, count] = GENERATE(table<int64_t, int64_t>({{3, 3}, {17, 1}, {4099, 7}}));
  at::manual_seed(10);
  const Tensor logits = (5 * at::randn({9, vocabulary})) - 20;
  const ops::TopTokens expected =
      backend_for(at::kDouble)->top_tokens(logits.to(at::kDouble), count);
  on_every_target([&] {
    const ops::TopTokens actual = with_kernels()->top_tokens(logits, count);
    CHECK(actual.tokens.equal(expected.tokens));
    check_close(actual.log_probs, expected.log_probs);
  });
}

}  // namespace tolk::test
