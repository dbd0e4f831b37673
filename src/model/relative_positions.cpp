#include "model/relative_positions.h"

#include <cmath>

namespace tolk {
namespace {

// Half of the buckets hold one distance each, and the others grow logarithmically. Floats, as some
// distances lie on a border, and must fall as they did when T5 was trained.
int64_t bucket_of(int distance, int buckets, int farthest) {
  const int exact = buckets / 2;
  if (distance < exact) return distance;
  const float share = std::log(static_cast<float>(distance) / static_cast<float>(exact)) /
                      static_cast<float>(std::log(static_cast<double>(farthest) / exact));
  return std::min(exact + static_cast<int>(share * static_cast<float>(buckets - exact)),
                  buckets - 1);
}

// [heads, 2 * reach + 1]. The slopes fall geometrically, to 1/256 for the last head.
Tensor alibi_penalties(int heads, int reach) {
  const Tensor slopes = at::exp2(at::arange(1, heads + 1, at::kDouble) * (-8.0 / heads));
  return at::outer(-slopes, at::arange(-reach, reach + 1, at::kDouble).abs());
}

}  // namespace

RelativePositions::RelativePositions(const Scope& scope, const ModelOptions& options,
                                     ops::Mask mask) {
  if (options.positions == Positions::alibi)
    penalties_ =
        scope.constant([&] { return alibi_penalties(options.heads, options.max_positions); });
  if (options.positions != Positions::relative) return;
  biases_ = scope.add("relative_positions", {options.relative_buckets, options.heads}, Role::table);
  if (!biases_.defined()) return;
  const int reach = options.relative_distance;
  // Where keys may come after the query, those have the second half of the buckets.
  const int of_side = options.relative_buckets / (mask == ops::Mask::causal ? 1 : 2);
  std::vector<int64_t> buckets;
  for (int after = -reach; after <= reach; ++after) {
    const bool is_after = after > 0 && mask != ops::Mask::causal;
    buckets.push_back((is_after ? of_side : 0) + bucket_of(std::abs(after), of_side, reach));
  }
  buckets_ = index_tensor(buckets, biases_.device());
}

Tensor RelativePositions::distance_bias() const {
  return biases_.defined() ? at::embedding(biases_, buckets_).t().contiguous() : penalties_;
}

}  // namespace tolk
