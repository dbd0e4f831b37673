#pragma once

#include <map>
#include <optional>

#include "model/slot_table.h"
#include "ops/backend.h"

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

  // For a cache of another kind: stores a row for each token, and returns [capacity, width].
  const Tensor& store(const void* owner, const Tensor& entries);
  const SlotTable::Step& targets();

  // [rows, shape...], which follows its rows as they fork, and is zero for a new one.
  Tensor& carried(const void* owner, std::vector<int64_t> shape);

  // What one row needs at this step, besides its source's keys and values.
  int64_t bytes_of_row(int64_t row) const;

 private:
  struct Cache {
    Tensor keys;
    Tensor values;
  };
  struct Table {
    SlotTable slots;
    std::optional<SlotTable::Step> step;  // once a layer has asked for it in this step
    std::map<const void*, Cache> caches;
  };

  Table& target_table(int64_t window);
  Tensor attend(Table& table, const void* owner, const ops::AttentionInputs& inputs);
  const Tensor& store_in(Tensor& cache, const SlotTable::Step& step, const Tensor& entries) const;

  const ops::Backend* backend_ = nullptr;
  std::vector<int64_t> lengths_;
  Table sources_;
  std::map<int64_t, Table> targets_;  // by window
  std::map<const void*, Tensor> carried_;
};

}  // namespace tolk
