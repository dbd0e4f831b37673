#pragma once

#include <map>

#include "model/cache_layout.h"

namespace tolk {

// The KV cache, and what else the decoder keeps between steps. Rows join, fork and leave, each at
// its own position. An `owner` is any address that stands for one layer; it must make the same
// calls at every step.
class DecodingState {
 public:
  // Adds a row for each of the `joining` sources, if any. Returns the positions of this step's
  // tokens.
  Tensor begin_step(const Sequences* joining, const ops::Backend& backend);

  // Row i becomes what row parents[i] was. A row may be named twice, or not at all.
  void select(std::span<const int> parents);

  // Stores this step's keys and values, and attends to all so far, or to those `window` back.
  Tensor attend_to_past(const void* owner, const ops::AttentionInputs& inputs,
                        int64_t window = ops::kNoWindow);
  // The keys and values are those of the joining sources, and undefined if there are none.
  Tensor attend_to_source(const void* owner, const ops::AttentionInputs& inputs);

  // All heads share the keys, and the values are the keys' first columns, which are stored once.
  Tensor attend_to_shared_past(const void* owner, const ops::AttentionInputs& inputs);

  // [rows, shape...], which follows its rows as they fork, and is zero for a new one.
  Tensor& carried(const void* owner, std::vector<int64_t> shape);

  // What one row needs at this step, besides its source's keys and values.
  int64_t bytes_of_row(int64_t row) const;

 private:
  struct Cache {
    Tensor keys;
    Tensor values;
  };

  at::Device device_ = at::kCPU;
  std::vector<int64_t> lengths_;
  std::unique_ptr<CacheLayout> layout_;
  std::map<std::pair<const void*, CacheLayout::Window>, Cache> caches_;
  std::map<const void*, Tensor> carried_;
};

}  // namespace tolk
