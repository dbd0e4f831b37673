
#include <catch2/generators/catch_generators.hpp>

#include "ops/compare.h"

namespace tolk::test {

TEST_CASE("the fused Adam update equals its plain form") {
  const int64_t size = GENERATE(1, 13, 40'001);
  at::manual_seed(11);
  const Tensors start{at::randn({size}), at::randn({size}), at::randn({size}), at::rand({size})};
  const auto updated = [&](at::ScalarType type) {
    Tensors x;
    for (const Tensor& tensor : start) x.push_back(tensor.to(type).clone());
    backend_for(type)->adam_update({{x[0], x[1], x[2], x[3]}},
                                   {0.5F, 0.9F, 0.98F, 1e-3F, 0.1F, 1.5F, 0.99F}, {});
    return x;
  };
  const Tensors expected = updated(at::kDouble);
  on_every_target([&] {
    const Tensors actual = updated(at::kFloat);
    for (size_t i = 0; i < actual.size(); ++i) check_close(actual[i], expected[i]);
  });
}

TEST_CASE("the Muon kernel equals its plain form, and its step is nearly orthogonal") {
  const auto [rows, columns] =
      GENERATE(table<int64_t, int64_t>({{1, 3}, {7, 19}, {131, 67}, {97, 301}}));
  at::manual_seed(13);
  const Tensors start{at::randn({rows, columns}), at::randn({rows, columns}),
                      at::randn({rows, columns})};
  const auto updated = [&](at::ScalarType type) {
    const ops::MuonTensors x{start[0].to(type).clone(), start[1].to(type),
                             start[2].to(type).clone()};
    backend_for(type)->muon_update({x}, {.gradient_scale = 0.5F, .rate = 1, .weight_scale = 0.9F},
                                   {});
    return x;
  };
  const ops::MuonTensors expected = updated(at::kDouble);
  on_every_target([&] {
    const ops::MuonTensors actual = updated(at::kFloat);
    check_close(actual.weight, expected.weight);
    check_close(actual.momentum, expected.momentum);
  });

  // The exact answer would be U Vᵀ of the Nesterov momentum.
  const Tensor step = (0.9 * start[0] - expected.weight) / std::sqrt(std::max(rows, columns));
  const auto [u, values, v_t] = at::linalg_svd(0.5 * start[1] + 0.95 * expected.momentum, false);
  CHECK((u.t().mm(step).mm(v_t.t()) - at::eye(values.size(0))).abs().max().item<double>() < 0.35);
}

TEST_CASE("Muon's step stays bounded while a momentum without gradients decays to nothing") {
  at::manual_seed(14);
  const Tensor direction = at::rand({64, 128});
  on_every_target([&] {
    for (int halvings = 0; halvings < 150; ++halvings) {
      const ops::MuonTensors x{at::zeros_like(direction), at::zeros_like(direction),
                               (direction.to(at::kDouble) * std::exp2(-halvings)).to(at::kFloat)};
      backend_for(at::kFloat)
          ->muon_update({x}, {.gradient_scale = 1, .rate = 1, .weight_scale = 1}, {});
      REQUIRE(x.weight.square().mean().item<double>() < 2);
    }
  });
}

TEST_CASE("the total norm is that of all elements together") {
  at::manual_seed(12);
  const Tensors tensors{at::randn({3}), at::randn({40'001}), at::randn({17})};
  const Tensor expected = at::cat(tensors).to(at::kDouble).norm();
  on_every_target([&] { check_close(with_kernels()->total_norm(tensors), expected); });
  check_close(plain_forms()->total_norm(tensors), expected);
}

}  // namespace tolk::test
