#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "ops/compare.h"

namespace tolk::test {

TEST_CASE("add_norm equals its plain form, forwards and backwards") {
  const auto [rows, width] =
      GENERATE(table<int64_t, int64_t>({{1, 3}, {7, 17}, {33, 128}, {301, 131}}));
  const double rate = GENERATE(0.0, 0.3);
  const bool uses_sum = GENERATE(false, true);
  const NormStyle style{GENERATE(NormKind::layer, NormKind::rms)};
  CAPTURE(rows, width, rate, uses_sum, style.kind);
  at::manual_seed(1);
  Tensors inputs{at::randn({rows, width}) + 3, at::randn({rows, width}), at::randn({width})};
  if (style.kind == NormKind::layer) inputs.push_back(at::randn({width}));
  const auto norm = [&](const Tensors& x) {
    return ops::Norm{x[2], x.size() > 3 ? x[3] : Tensor(), style};
  };
  const auto results = [&](const ops::SumAndNorm& both) {
    return uses_sum ? Tensors{both.sum, both.normed} : Tensors{both.normed};
  };
  at::manual_seed(2);
  const Tensor mask = with_kernels()->dropout(at::ones({rows, width}), rate);
  check_agreement(
      [&](const ops::Backend& backend, const Tensors& x) {
        at::manual_seed(2);
        return results(backend.add_norm(x[0], x[1], rate, norm(x)));
      },
      [&](const ops::Backend& backend, const Tensors& x) {
        return results(backend.add_norm(x[0], x[1] * mask, 0, norm(x)));
      },
      inputs);
}

TEST_CASE("dropout's gradient has the mask of its output") {
  at::manual_seed(3);
  const Tensor mask = with_kernels()->dropout(at::ones({211, 97}), 0.4);
  check_agreement(
      [](const ops::Backend& backend, const Tensors& x) {
        at::manual_seed(3);
        return Tensors{backend.dropout(x[0], 0.4)};
      },
      [&](const ops::Backend& /*backend*/, const Tensors& x) { return Tensors{x[0] * mask}; },
      {at::randn({211, 97})});
}

TEST_CASE("dropout masks have the right rate and no pattern") {
  const double rate = GENERATE(0.1, 0.5);
  at::manual_seed(4);
  const Tensor ones = at::ones({1 << 20});
  const Tensor kept = with_kernels()->dropout(ones, rate);
  CHECK(std::abs(kept.max().item<double>() - (1 / (1 - rate))) < 1e-6);

  // With zero mean and unit variance, a mean over 2^20 has a deviation of 0.001.
  const auto standardised = [&](const Tensor& mask) {
    return ((mask == 0).to(at::kDouble) - rate) / std::sqrt(rate * (1 - rate));
  };
  const Tensor first = standardised(kept);
  const Tensor second = standardised(with_kernels()->dropout(ones, rate));
  CHECK(first.mean().abs().item<double>() < 0.005);
  CHECK((first * second).mean().abs().item<double>() < 0.005);
  for (const int lag : {1, 2, 3, 8, 16, 128, 512, 65'536}) {
    CAPTURE(lag);
    CHECK((first * first.roll(lag)).mean().abs().item<double>() < 0.005);
  }
}

}  // namespace tolk::test
