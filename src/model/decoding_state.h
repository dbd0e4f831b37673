#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ops/sequences.h"

namespace tolk {

// For each row of a search, the slots of a cache that hold the tokens it can see. Rows with a
// common past share slots, so forking a beam copies a few numbers and no keys.
class SlotTable {
 public:
  struct Step {
    Tensor fresh;         // [new tokens]: where this step's tokens are to be stored
    Tensor slots;         // all rows' slots, end to end
    Sequences sequences;  // which of those belong to which row
    int64_t capacity;     // slots that a cache must have
  };

  int64_t rows() const { return std::ssize(rows_); }
  int64_t length(int64_t row) const { return std::ssize(rows_[row]); }

  // Gives row i growth[i] more slots. A longer list adds rows.
  Step extend(const std::vector<int64_t>& growth, at::Device device);
  void select(std::span<const int> parents);

 private:
  void make_room(int64_t needed);

  std::vector<std::vector<int64_t>> rows_;
  std::vector<int64_t> free_;
  int64_t capacity_ = 0;
};

// What the decoder remembers between steps. Rows join, fork and leave, each at its own position.
class DecodingState {
 public:
  // Adds a row for each of the `joining` sources, if any, and makes room for every row's next
  // token. Returns those tokens' positions.
  Tensor begin_step(const Sequences* joining, at::Device device);

  // Row i becomes what row parents[i] was. A row may be named twice, or not at all.
  void select(std::span<const int> parents);

  const SlotTable::Step& sources() const { return source_step_.value(); }
  const SlotTable::Step& targets() const { return target_step_.value(); }

  // One attention layer's cache, [capacity, width], after storing `entries` in the fresh slots.
  const Tensor& store(const void* layer, const SlotTable::Step& step, const Tensor& entries);
  const Tensor& cache(const void* layer) const { return caches_.at(layer); }

 private:
  SlotTable sources_;
  SlotTable targets_;
  std::optional<SlotTable::Step> source_step_;
  std::optional<SlotTable::Step> target_step_;
  std::unordered_map<const void*, Tensor> caches_;
};

}  // namespace tolk
