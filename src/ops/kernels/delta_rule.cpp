#include "ops/kernels/delta_rule.h"

#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/delta_rule.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

float output_scale(const DeltaRows& rows) {
  return 1 / std::sqrt(static_cast<float>(rows.keys.columns));
}

// Token t, for the state's columns at `place`. Leaves the decayed state in `decayed`, which may be
// `state`, and returns the error v - Sᵀk.
HWY_INLINE Vector advance(const DeltaRows& rows, int64_t t, const Matrix& state,
                          const Matrix& decayed, auto place, Vector& output) {
  const float* k = rows.keys.row(t);
  Vector error = place.load(rows.values.row(t));
  for (int64_t i = 0; i < state.rows; ++i) {
    const Vector kept = hn::Mul(place.load(state.row(i)), all(rows.decays.row(t)[i]));
    place.store(kept, decayed.row(i));
    error = hn::NegMulAdd(kept, all(k[i]), error);
  }
  const Vector update = hn::Mul(error, all(*rows.strengths.row(t)));
  for (int64_t i = 0; i < state.rows; ++i) {
    const Vector next = hn::MulAdd(update, all(k[i]), place.load(decayed.row(i)));
    place.store(next, state.row(i));
    output = hn::MulAdd(next, all(rows.queries.row(t)[i]), output);
  }
  return error;
}

// With S the decayed state, r the error and u = β r, the new state is S + k uᵀ. `d_state` comes as
// the gradient of that from later tokens, and leaves as that of the state before token t.
void backward(const DeltaRows& rows, const DeltaRows& gradients, int64_t t, const Matrix& decayed,
              const float* error, const Matrix& d_state) {
  const int64_t d_v = d_state.columns;
  const float scale = output_scale(rows);
  const float beta = *rows.strengths.row(t);
  const float* k = rows.keys.row(t);
  const float* d_output = gradients.output.row(t);
  float* d_error = gradients.values.row(t);
  Vector d_beta = all(0);
  sweep(d_v, [&](auto place) HWY_ATTR {
    const Vector d_scaled = hn::Mul(place.load(d_output), all(scale));
    Vector d_update = all(0);
    for (int64_t i = 0; i < d_state.rows; ++i) {
      const Vector d =
          hn::MulAdd(d_scaled, all(rows.queries.row(t)[i]), place.load(d_state.row(i)));
      place.store(d, d_state.row(i));
      d_update = hn::MulAdd(d, all(k[i]), d_update);
    }
    d_beta = hn::MulAdd(d_update, place.load(error), d_beta);
    place.store(hn::Mul(d_update, all(beta)), d_error);
  });
  *gradients.strengths.row(t) = sum_of(d_beta);
  for (int64_t i = 0; i < d_state.rows; ++i) {
    Vector d_query = all(0);
    Vector d_key = all(0);
    Vector d_decay = all(0);
    sweep(d_v, [&](auto place) HWY_ATTR {
      const Vector s = place.load(decayed.row(i));
      const Vector update = hn::Mul(place.load(error), all(beta));
      const Vector d_new = place.load(d_state.row(i));
      const Vector d_decayed = hn::NegMulAdd(all(k[i]), place.load(d_error), d_new);
      d_query = hn::MulAdd(hn::MulAdd(all(k[i]), update, s), place.load(d_output), d_query);
      d_key = hn::NegMulAdd(s, place.load(d_error), hn::MulAdd(d_new, update, d_key));
      d_decay = hn::MulAdd(d_decayed, s, d_decay);
      place.store(hn::Mul(d_decayed, all(rows.decays.row(t)[i])), d_state.row(i));
    });
    gradients.queries.row(t)[i] = sum_of(d_query) * scale;
    gradients.keys.row(t)[i] = sum_of(d_key);
    gradients.decays.row(t)[i] = sum_of(d_decay);
  }
}

}  // namespace

void recur(const DeltaRows& rows) {
  const int64_t d_v = rows.values.columns;
  std::vector<float> memory(rows.keys.columns * d_v);
  const Matrix state{memory.data(), rows.keys.columns, d_v, d_v};
  for (int64_t t = 0; t < rows.keys.rows; ++t) {
    sweep(d_v, [&](auto place) HWY_ATTR {
      Vector output = all(0);
      advance(rows, t, state, state, place, output);
      place.store(hn::Mul(output, all(output_scale(rows))), rows.output.row(t));
    });
  }
}

// The states are computed again, since keeping them for a whole batch would take too much memory.
void recur_backward(const DeltaRows& rows, const DeltaRows& gradients) {
  const int64_t tokens = rows.keys.rows;
  const int64_t d_k = rows.keys.columns;
  const int64_t d_v = rows.values.columns;
  std::vector<float> memory((tokens + 2) * (d_k + 1) * d_v);
  // A state, and after it a row for its token's error.
  const auto slot = [&](int64_t t) { return Matrix{&memory[t * (d_k + 1) * d_v], d_k, d_v, d_v}; };
  for (int64_t t = 0; t < tokens; ++t) {
    sweep(d_v, [&](auto place) HWY_ATTR {
      Vector unused = all(0);
      place.store(advance(rows, t, slot(tokens), slot(t), place, unused), slot(t).row(d_k));
    });
  }
  for (int64_t t = tokens - 1; t >= 0; --t) {
    backward(rows, gradients, t, slot(t), slot(t).row(d_k), slot(tokens + 1));
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(recur);
HWY_EXPORT(recur_backward);

void delta_rule(const DeltaRows& rows) { HWY_DYNAMIC_DISPATCH(recur)(rows); }

void delta_rule_backward(const DeltaRows& rows, const DeltaRows& gradients) {
  HWY_DYNAMIC_DISPATCH(recur_backward)(rows, gradients);
}

}  // namespace tolk::kernels
#endif
