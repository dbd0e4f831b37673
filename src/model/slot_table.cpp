#include "model/slot_table.h"

#include <numeric>

namespace tolk {

SlotTable::Step SlotTable::extend(const std::vector<int64_t>& growth, at::Device device) {
  const int64_t added = std::accumulate(growth.begin(), growth.end(), int64_t{0});
  make_room(added);
  offsets_.resize(growth.size() + 1, slots_.size());
  std::vector<int64_t> fresh;
  std::vector<int64_t> slots;
  std::vector<int64_t> lengths(growth.size());
  slots.reserve(slots_.size() + added);
  for (size_t i = 0; i < growth.size(); ++i) {
    const auto kept = row(i).last(std::min(std::ssize(row(i)), reach_ - growth[i]));
    slots.insert(slots.end(), kept.begin(), kept.end());
    for (int64_t j = 0; j < growth[i]; ++j) {
      fresh.push_back(slots.emplace_back(free_.back()));
      free_.pop_back();
    }
    lengths[i] = std::ssize(kept) + growth[i];
  }
  slots_ = std::move(slots);
  std::partial_sum(lengths.begin(), lengths.end(), offsets_.begin() + 1);
  return {.fresh = index_tensor(fresh, device),
          .slots = index_tensor(slots_, device),
          .sequences = Sequences(lengths, device),
          .capacity = capacity_};
}

void SlotTable::select(std::span<const int> parents) {
  std::vector<int64_t> slots;
  std::vector<size_t> offsets{0};
  slots.reserve(slots_.size());
  for (const int parent : parents) {
    slots.insert(slots.end(), row(parent).begin(), row(parent).end());
    offsets.push_back(slots.size());
  }
  slots_ = std::move(slots);
  offsets_ = std::move(offsets);
}

// Takes back the slots that no row names any more, and grows only if that frees too few.
void SlotTable::make_room(int64_t needed) {
  if (std::ssize(free_) >= needed) return;
  std::vector<bool> used(capacity_);
  for (const int64_t slot : slots_) used[slot] = true;
  const int64_t wanted = std::count(used.begin(), used.end(), true) + needed;
  if (4 * wanted > 3 * capacity_) capacity_ = std::max<int64_t>(2 * wanted, 32);
  used.resize(capacity_);
  free_.clear();
  for (int64_t slot = capacity_ - 1; slot >= 0; --slot) {
    if (!used[slot]) free_.push_back(slot);
  }
}

}  // namespace tolk
