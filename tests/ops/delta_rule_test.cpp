#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"
#include "support/equations.h"

namespace tolk::test {

TEST_CASE("the delta rule's kernel and chunked form equal its recurrence, forwards and backwards") {
  const auto [heads, d_k, d_v] =
      GENERATE(table<int64_t, int64_t, int64_t>({{1, 2, 1}, {2, 5, 19}}));
  const double forgetting = GENERATE(0.1, 20.0);  // the second would overflow a careless exp
  CAPTURE(heads, d_k, d_v, forgetting);
  const Sequences sequences({1, 7, 70, 32}, at::kCPU);
  const int64_t n = sequences.tokens();
  at::manual_seed(4);
  const Tensor keys = at::randn({n, heads, d_k});
  const Tensors inputs{at::randn({n, heads * d_k}), (keys / keys.norm(2, 2, true)).flatten(1),
                       at::randn({n, heads * d_v}), -forgetting * at::rand({n, heads * d_k}),
                       at::rand({n, heads})};
  const Operation fast = [&](const ops::Backend& backend, const Tensors& x) {
    return Tensors{backend.delta_rule({x[0], x[1], x[2], x[3], x[4]}, sequences)};
  };
  const Operation slow = [&](const ops::Backend& /*backend*/, const Tensors& x) {
    Tensors sentences;
    for (int64_t i = 0; i < sequences.count(); ++i) {
      Tensors of_heads;
      for (int64_t h = 0; h < x[4].size(1); ++h) {
        const auto part = [&](int input) {
          return x[input]
              .narrow(0, sequences.offset(i), sequences.length(i))
              .chunk(x[4].size(1), 1)[h];
        };
        of_heads.push_back(delta_head({part(0), part(1), part(2), part(3), part(4)}));
      }
      sentences.push_back(at::cat(of_heads, 1));
    }
    return Tensors{at::cat(sentences)};
  };
  check_agreement(fast, slow, inputs);
  const Tensors expected = outputs_and_gradients(slow, inputs, *backend_for(at::kDouble));
  const Tensors chunked = outputs_and_gradients(fast, inputs, *backend_for(at::kDouble));
  for (size_t i = 0; i < expected.size(); ++i) check_close(chunked[i], expected[i], 1e-9);
}

}  // namespace tolk::test
