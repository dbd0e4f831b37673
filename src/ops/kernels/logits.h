#pragma once

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

struct SmoothedLoss {
  Matrix logits;          // [rows, vocabulary]; overwritten
  AnyMatrix gradient;     // the objective's, in bf16 or else in `logits` itself
  const int64_t* labels;  // [rows]
  float smoothing;
  float r_drop;            // above 0, rows 2i and 2i + 1 are two passes over one token
  float* objectives;       // [rows]
  float* cross_entropies;  // [rows]
};

void smoothed_loss(const SmoothedLoss& pass, Range rows);

struct Ranking {
  int64_t count;
  float* log_probs;  // [count]
  int64_t* tokens;   // [count]
};

// Ranks one row.
void top_tokens(const float* logits, int64_t vocabulary, const Ranking& best);

// The token at `uniform`, from [0, 1), in the cumulative distribution of one row at `temperature`,
// or -1 if no logit is finite. The row is overwritten.
int64_t draw_token(float* logits, int64_t vocabulary, double temperature, double uniform);

}  // namespace tolk::kernels
