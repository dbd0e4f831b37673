#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

namespace tolk::test {

TEST_CASE("linear equals its plain form, forwards and backwards") {
  const auto [rows, in, out] = GENERATE(table<int64_t, int64_t, int64_t>({{1, 1, 1},
                                                                          {5, 3, 17},
                                                                          {13, 33, 7},
                                                                          {96, 128, 64},
                                                                          {301, 131, 67},
                                                                          {77, 530, 290},
                                                                          {2101, 19, 37},
                                                                          {3, 1100, 5}}));
  const auto activation = GENERATE(ops::Activation::none, ops::Activation::relu);
  CAPTURE(rows, in, out, activation);
  at::manual_seed(7);
  const Operation linear = [&](const ops::Backend& backend, const Tensors& x) {
    return Tensors{backend.linear(x[0], x[1], x[2], activation)};
  };
  check_agreement(linear, linear, {at::randn({rows, in}), at::randn({out, in}), at::randn({out})});
}

TEST_CASE("embedding equals its plain form, forwards and backwards") {
  at::manual_seed(8);
  const Tensor indices = at::randint(9, {40}, at::kLong);
  const Operation lookup = [&](const ops::Backend& backend, const Tensors& x) {
    return Tensors{backend.embedding(x[0], indices)};
  };
  check_agreement(lookup, lookup, {at::randn({11, 21})});
}

}  // namespace tolk::test
