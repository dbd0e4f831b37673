#include "model/decoding_state.h"

#include <numeric>

namespace tolk {

SlotTable::Step SlotTable::extend(const std::vector<int64_t>& growth, at::Device device) {
  make_room(std::accumulate(growth.begin(), growth.end(), int64_t{0}));
  rows_.resize(growth.size());
  std::vector<int64_t> fresh;
  std::vector<int64_t> slots;
  std::vector<int64_t> lengths;
  for (int64_t row = 0; row < rows(); ++row) {
    for (int64_t i = 0; i < growth[row]; ++i) {
      fresh.push_back(free_.back());
      rows_[row].push_back(free_.back());
      free_.pop_back();
    }
    slots.insert(slots.end(), rows_[row].begin(), rows_[row].end());
    lengths.push_back(length(row));
  }
  return {.fresh = at::tensor(fresh).to(device),
          .slots = at::tensor(slots).to(device),
          .sequences = Sequences(lengths, device),
          .capacity = capacity_};
}

void SlotTable::select(std::span<const int> parents) {
  std::vector<std::vector<int64_t>> selected;
  selected.reserve(parents.size());
  for (const int parent : parents) selected.push_back(rows_.at(parent));
  rows_ = std::move(selected);
}

// Takes back the slots that no row names any more, and grows only if that frees too few.
void SlotTable::make_room(int64_t needed) {
  if (std::ssize(free_) >= needed) return;
  std::vector<bool> used(capacity_);
  for (const auto& row : rows_) {
    for (const int64_t slot : row) used[slot] = true;
  }
  const int64_t wanted = std::count(used.begin(), used.end(), true) + needed;
  if (4 * wanted > 3 * capacity_) capacity_ = 2 * wanted;
  used.resize(capacity_);
  free_.clear();
  for (int64_t slot = capacity_ - 1; slot >= 0; --slot) {
    if (!used[slot]) free_.push_back(slot);
  }
}

Tensor DecodingState::begin_step(const Sequences* joining, at::Device device) {
  std::vector<int64_t> source_growth(sources_.rows(), 0);
  for (int64_t i = 0; joining != nullptr && i < joining->count(); ++i) {
    source_growth.push_back(joining->length(i));
  }
  source_step_ = sources_.extend(source_growth, device);
  target_step_ = targets_.extend(std::vector<int64_t>(source_growth.size(), 1), device);
  std::vector<int64_t> positions(targets_.rows());
  for (int64_t row = 0; row < targets_.rows(); ++row) positions[row] = targets_.length(row) - 1;
  return at::tensor(positions).to(device);
}

void DecodingState::select(std::span<const int> parents) {
  sources_.select(parents);
  targets_.select(parents);
}

const Tensor& DecodingState::store(const void* layer, const SlotTable::Step& step,
                                   const Tensor& entries) {
  Tensor& cache = caches_[layer];
  if (!cache.defined()) cache = entries.new_empty({0});
  cache.resize_({step.capacity, entries.size(1)});  // keeps the rows that it has
  cache.index_copy_(0, step.fresh, entries);
  return cache;
}

}  // namespace tolk
