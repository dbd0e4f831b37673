#pragma once

#include <limits>
#include <span>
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

  // A row forgets all but its latest `reach` tokens.
  explicit SlotTable(int64_t reach = std::numeric_limits<int64_t>::max()) : reach_(reach) {}

  // Gives row i growth[i] more slots. A longer list adds rows.
  Step extend(const std::vector<int64_t>& growth, at::Device device);
  void select(std::span<const int> parents);

 private:
  void make_room(int64_t needed);
  std::span<const int64_t> row(size_t index) const {
    return std::span(slots_).subspan(offsets_.at(index), offsets_.at(index + 1) - offsets_[index]);
  }

  int64_t reach_;
  std::vector<int64_t> slots_;  // row after row
  std::vector<size_t> offsets_{0};
  std::vector<int64_t> free_;
  int64_t capacity_ = 0;
};

}  // namespace tolk
