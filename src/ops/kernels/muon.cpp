#include "ops/kernels/muon.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/kernels/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/muon.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/small_gemm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

// y = a x + b y
void blend(float a, const float* x, float b, const Matrix y) {
  sweep(y.rows * y.columns, [&](auto place) HWY_ATTR {
    place.store(hn::MulAdd(all(a), place.load(x), hn::Mul(all(b), place.load(y.data))), y.data);
  });
}

void scale(const Matrix& x, float factor) { blend(0, x.data, factor, x); }

float norm(const Matrix& x) {
  return static_cast<float>(std::sqrt(long_dot(x.data, x.data, x.rows * x.columns))) +
         MuonStep::kTiny;
}

// c = x xᵀ. It is symmetric, so what lies above the diagonal's blocks is copied from below them.
void gram_of(const Matrix& x, const Matrix& c) {
  const int64_t block = round_up((c.rows + 3) / 4, 2 * kLanes);
  for (int64_t first = 0; first < c.rows; first += block) {
    const Range own{first, std::min(first + block, c.rows)};
    const Range onwards{first, c.rows};
    const Range below{own.end, c.rows};
    gemm({.a = {x.slice_rows(onwards)},
          .b = {.stored = x.slice_rows(own), .transposed = true},
          .c = c.slice_rows(onwards).slice_columns(own)});
    transpose(c.slice_rows(below).slice_columns(own), c.slice_rows(own).slice_columns(below));
  }
}

}  // namespace

void update_matrix(const Matrix& weight, const float* gradient, float* momentum,
                   const MuonStep& step) {
  const int64_t side = std::min(weight.rows, weight.columns);
  const int64_t length = std::max(weight.rows, weight.columns);
  thread_local std::vector<float> memory;
  memory.resize(std::max<size_t>(memory.size(), 2 * side * (length + side)));
  Matrix x{memory.data(), side, length, length};
  Matrix next{x.row(side), side, length, length};
  const Matrix gram{next.row(side), side, side, side};
  const Matrix factor{gram.row(side), side, side, side};
  // A tall matrix is worked on as its transpose, and passes through `next` both ways.
  const bool is_tall = weight.rows > weight.columns;
  const auto like_weight = [&](float* data) HWY_ATTR {
    return Matrix{data, weight.rows, weight.columns, weight.columns};
  };

  const Matrix direction = like_weight(is_tall ? next.data : x.data);
  sweep(side * length, [&](auto place) HWY_ATTR {
    const Vector scaled = hn::Mul(place.load(gradient), all(step.gradient_scale));
    const Vector moved = hn::MulAdd(place.load(momentum), all(MuonStep::kMomentum), scaled);
    place.store(moved, momentum);
    place.store(hn::MulAdd(moved, all(MuonStep::kMomentum), scaled), direction.data);
  });
  if (is_tall) transpose(direction, x);

  const auto [a, b, c] = MuonStep::kCoefficients;
  scale(x, 1 / norm(x));
  for (int i = 0; i < MuonStep::kIterations; ++i) {
    gram_of(x, gram);
    if (i == 0) {
      const float bound = norm(gram);
      scale(gram, 1 / bound);
      scale(x, 1 / std::sqrt(bound));
    }
    gram_of(gram, factor);
    blend(b, gram.data, c, factor);
    for (int64_t j = 0; j < side; ++j) factor.row(j)[j] += a;
    gemm({.a = {factor}, .b = {x}, .c = next});
    std::swap(x, next);
  }

  if (is_tall) transpose(x, like_weight(next.data));
  blend(-step.rate * std::sqrt(static_cast<float>(length)), is_tall ? next.data : x.data,
        step.weight_scale, weight);
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(update_matrix);

void muon(const Matrix& weight, const float* gradient, float* momentum, const MuonStep& step) {
  HWY_DYNAMIC_DISPATCH(update_matrix)(weight, gradient, momentum, step);
}

}  // namespace tolk::kernels
#endif
