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

TEST_CASE("top, given and drawn tokens equal their plain form") {
  const auto [vocabulary, count] = GENERATE(table<int64_t, int64_t>({{3, 3}, {17, 1}, {4099, 7}}));
  at::manual_seed(10);
  const Tensor logits = (5 * at::randn({9, vocabulary})) - 20;
  ops::TokenQuery query{.top = count, .given = {{8, 2}, {0, 1}}};
  for (int64_t i = 0; i < 90; ++i) {
    query.draws.push_back({i / 10, std::vector<int64_t>(i % 2, i % 3),
                           static_cast<double>(i % 5) + 0.5, static_cast<double>(i) / 90});
  }
  const ops::TokenScores expected =
      backend_for(at::kDouble)->score_tokens(logits.to(at::kDouble), query);
  on_every_target([&] {
    const ops::TokenScores actual = with_kernels()->score_tokens(logits, query);
    CHECK(actual.columns == expected.columns);
    check_close(at::tensor(actual.log_probs), at::tensor(expected.log_probs));
  });
}

TEST_CASE("nothing is drawn from a row whose tokens are all banned") {
  const ops::SharedBackend backend = GENERATE(with_kernels(), plain_forms());
  const ops::TokenQuery query{.draws = {{0, {0, 1, 2}, 1, 0.5}}};
  CHECK_FALSE(std::isfinite(backend->score_tokens(at::ones({1, 3}), query).log_probs.back()));
}

}  // namespace tolk::test
