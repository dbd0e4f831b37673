#pragma once

#include "config/options.h"
#include "model/scope.h"
#include "ops/attention.h"

namespace tolk {

// A bias by distance, which all self-attention layers of a stack add to their scores. With T5's
// positions (Raffel et al. 2020), each head learns one for each bucket of distances. With ALiBi
// (Press et al. 2022), it is the distance times a fixed slope for each head.
class RelativePositions {
 public:
  RelativePositions(const Scope& scope, const ModelOptions& options, ops::Mask mask);

  // As AttentionInputs::distance_bias. Undefined for other kinds of position.
  Tensor distance_bias() const;

 private:
  Tensor biases_;     // [buckets, heads]
  Tensor buckets_;    // [2 * relative_distance + 1]
  Tensor penalties_;  // of ALiBi
};

}  // namespace tolk
