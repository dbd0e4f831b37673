#pragma once

#include "config/options.h"
#include "model/scope.h"
#include "ops/attention.h"

namespace tolk {

// T5's positions (Raffel et al. 2020): each head learns a bias for each bucket of distances, which
// all self-attention layers of a stack add to their scores.
class RelativePositions {
 public:
  RelativePositions(const Scope& scope, const ModelOptions& options, ops::Mask mask);

  // As AttentionInputs::distance_bias. Undefined unless positions are relative.
  Tensor distance_bias() const;

 private:
  Tensor biases_;   // [buckets, heads]
  Tensor buckets_;  // [2 * relative_distance + 1]
};

}  // namespace tolk
