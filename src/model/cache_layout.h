#pragma once

#include <memory>
#include <span>

#include "ops/backend.h"

namespace tolk {

// Where a KV cache has each token, and which of them each row of a search sees. All layers' caches
// have one layout. Keys stay where they were written, however the rows fork.
class CacheLayout {
 public:
  // What a cache holds: the source, or else the row's own tokens that are at most so far back.
  using Window = int64_t;
  static constexpr Window kSource = -1;

  virtual ~CacheLayout() = default;

  // Adds a row for each of the `joining` sources, if any. `positions` has all the rows'.
  virtual void begin_step(const Sequences* joining, const Tensor& positions) = 0;
  // Row i becomes what row parents[i] was.
  virtual void select(std::span<const int> parents) = 0;
  // Writes this step's entries, [tokens, width], into a cache that starts undefined.
  virtual void store(Tensor& cache, const Tensor& entries, Window window) = 0;
  // The keys and values are such caches. Keys as wide as one head are shared by all heads, and so
  // are their values.
  virtual Tensor attend(const ops::AttentionInputs& inputs, Window window) = 0;
};

// For a kernel that follows a list of slots.
std::unique_ptr<CacheLayout> make_slot_layout(const ops::Backend& backend);
// For LibTorch's attention, which wants rectangles.
std::unique_ptr<CacheLayout> make_lane_layout(const ops::Backend& backend);

}  // namespace tolk
