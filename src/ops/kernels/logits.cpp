#include "ops/kernels/logits.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/kernels/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/logits.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

// Records a row's losses and leaves its probabilities in it, times the total that it returns.
float score_row(const SmoothedLoss& pass, int64_t row) {
  float* logits = pass.logits.row(row);
  const int64_t size = pass.logits.columns;
  Vector tops = all(kMinusInfinity);
  Vector sum = all(0);
  sweep(size, [&](auto place) HWY_ATTR {
    const Vector logit = place.load(logits);
    tops = hn::Max(tops, place.beyond_end(logit, kMinusInfinity));
    sum = hn::Add(sum, logit);
  });
  const float top = max_of(tops);
  const float of_label = logits[pass.labels[row]];
  const bool is_rounded = std::holds_alternative<Bf16Matrix>(pass.gradient);
  const auto total = static_cast<float>(long_sum(size, [&](auto place) HWY_ATTR {
    const Vector shifted = hn::Sub(place.load(logits), all(top));
    const Vector power = is_rounded ? quick_exp(shifted) : exp_or_zero(shifted);
    place.store(power, logits);
    return power;
  }));
  const float log_total = top + std::log(total);
  const float uniform = log_total - (sum_of(sum) / static_cast<float>(size));
  pass.cross_entropies[row] = log_total - of_label;
  pass.objectives[row] = std::lerp(log_total - of_label, uniform, pass.smoothing);
  return total;
}

// The gradient of a row is its probabilities less the smoothed label.
void single_row(const SmoothedLoss& pass, int64_t row, Vector floor) {
  const Vector share = all(1 / score_row(pass, row));
  float* x = pass.logits.row(row);
  sweep(pass.logits.columns,
        [&](auto place) HWY_ATTR { place.store(hn::MulSub(place.load(x), share, floor), x); });
}

// With u the difference of the two rows' logits, KL(p, q) + KL(q, p) = Σ (p - q) u. Its gradient
// is p (u - Σ p u) + p - q for the first row, and the mirror image for the second.
void paired_rows(const SmoothedLoss& pass, int64_t row, Vector floor) {
  const int64_t size = pass.logits.columns;
  thread_local std::vector<float> memory;
  memory.resize(size);
  float* u = memory.data();
  float* first = pass.logits.row(row);
  float* second = pass.logits.row(row + 1);
  sweep(size, [&](auto place)
                  HWY_ATTR { place.store(hn::Sub(place.load(first), place.load(second)), u); });
  const float p_share = 1 / score_row(pass, row);
  const float q_share = 1 / score_row(pass, row + 1);
  const float under_p = static_cast<float>(long_dot(first, u, size)) * p_share;
  const float under_q = static_cast<float>(long_dot(second, u, size)) * q_share;
  const float weight = pass.r_drop / 2;
  pass.objectives[row] += weight * (under_p - under_q);
  sweep(size, [&](auto place) HWY_ATTR {
    const Vector p = hn::Mul(place.load(first), all(p_share));
    const Vector q = hn::Mul(place.load(second), all(q_share));
    const Vector d_first = hn::MulAdd(p, hn::Sub(place.load(u), all(under_p)), hn::Sub(p, q));
    const Vector d_second = hn::MulAdd(q, hn::Sub(all(under_q), place.load(u)), hn::Sub(q, p));
    place.store(hn::MulAdd(d_first, all(weight), hn::Sub(p, floor)), first);
    place.store(hn::MulAdd(d_second, all(weight), hn::Sub(q, floor)), second);
  });
}

// `log_probs` still holds logits here. Of equals, the earlier token stays ahead.
void insert(const Ranking& best, int64_t filled, float logit, int64_t token) {
  int64_t rank = std::min(filled, best.count - 1);
  for (; rank > 0 && best.log_probs[rank - 1] < logit; --rank) {
    best.log_probs[rank] = best.log_probs[rank - 1];
    best.tokens[rank] = best.tokens[rank - 1];
  }
  best.log_probs[rank] = logit;
  best.tokens[rank] = token;
}

}  // namespace

void loss_rows(const SmoothedLoss& pass, Range rows) {
  const Vector floor = all(pass.smoothing / static_cast<float>(pass.logits.columns));
  const int64_t group = pass.r_drop > 0 ? 2 : 1;
  const bool is_in_place = std::holds_alternative<Matrix>(pass.gradient);
  for (int64_t first = rows.begin; first < rows.end; first += group) {
    (group == 2 ? paired_rows : single_row)(pass, first, floor);
    for (int64_t row = first; row < first + group; ++row) {
      pass.logits.row(row)[pass.labels[row]] -= 1 - pass.smoothing;
    }
    if (!is_in_place) convert(pass.logits, pass.gradient, {first, first + group});
  }
}

void rank_row(const float* logits, int64_t vocabulary, const Ranking& best) {
  for (int64_t token = 0; token < best.count; ++token) insert(best, token, logits[token], token);
  const float* worst = best.log_probs + best.count - 1;
  // Nearly every vector holds nothing that beats the worst of the best.
  sweep(vocabulary - best.count, [&](auto place) HWY_ATTR {
    if (hn::AllFalse(Floats(), hn::Gt(place.load(logits + best.count), all(*worst)))) return;
    const int64_t first = best.count + place.at;
    for (int64_t token = first; token < std::min(first + kLanes, vocabulary); ++token) {
      if (logits[token] > *worst) insert(best, best.count, logits[token], token);
    }
  });

  const float top = best.log_probs[0];
  const double total = long_sum(vocabulary, [&](auto place) HWY_ATTR {
    return quick_exp(hn::Sub(place.load(logits), all(top)));
  });
  const float log_total = top + std::log(static_cast<float>(total));
  for (int64_t rank = 0; rank < best.count; ++rank) best.log_probs[rank] -= log_total;
}

int64_t draw_from_row(float* row, int64_t vocabulary, double temperature, double uniform) {
  Vector tops = all(kMinusInfinity);
  sweep(vocabulary, [&](auto place) HWY_ATTR {
    tops = hn::Max(tops, place.beyond_end(place.load(row), kMinusInfinity));
  });
  const float top = max_of(tops);
  if (!std::isfinite(top)) return -1;
  const Vector scale = all(static_cast<float>(std::min(1 / temperature, 1e30)));
  double left = uniform * long_sum(vocabulary, [&](auto place) HWY_ATTR {
                  const Vector weight =
                      exp_or_zero(hn::Mul(hn::Sub(place.load(row), all(top)), scale));
                  place.store(weight, row);
                  return weight;
                });
  int64_t drawn = -1;
  for (int64_t token = 0; token < vocabulary && left >= 0; ++token) {
    left -= row[token];
    if (row[token] > 0) drawn = token;
  }
  return drawn;
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(loss_rows);
HWY_EXPORT(rank_row);
HWY_EXPORT(draw_from_row);

void smoothed_loss(const SmoothedLoss& pass, Range rows) {
  HWY_DYNAMIC_DISPATCH(loss_rows)(pass, rows);
}

void top_tokens(const float* logits, int64_t vocabulary, const Ranking& best) {
  HWY_DYNAMIC_DISPATCH(rank_row)(logits, vocabulary, best);
}

int64_t draw_token(float* logits, int64_t vocabulary, double temperature, double uniform) {
  return HWY_DYNAMIC_DISPATCH(draw_from_row)(logits, vocabulary, temperature, uniform);
}

}  // namespace tolk::kernels
#endif
