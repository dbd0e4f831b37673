#include "model/decoding_state.h"

#include <ranges>

namespace tolk {

const Tensor& DecodingState::store_in(Tensor& cache, const SlotTable::Step& step,
                                      const Tensor& entries) const {
  if (!entries.defined()) return cache;
  // Pages cost nothing until they are written, and growing has to copy them all.
  constexpr int64_t kReserve = 8;
  if (!cache.defined()) cache = entries.new_empty({0, entries.size(1)});
  if (cache.size(0) < step.capacity) cache.resize_({kReserve * step.capacity, entries.size(1)});
  backend_->store_rows(cache, step.fresh, entries);
  return cache;
}

Tensor DecodingState::begin_step(const Sequences* joining, const ops::Backend& backend) {
  backend_ = &backend;
  const at::Device device = backend.device();
  std::vector<int64_t> growth(lengths_.size(), 0);
  for (int64_t i = 0; joining != nullptr && i < joining->count(); ++i) {
    growth.push_back(joining->length(i));
  }
  sources_.step = sources_.slots.extend(growth, device);
  for (Table& table : targets_ | std::views::values) table.step.reset();
  lengths_.resize(growth.size(), 0);
  Tensor positions = index_tensor(lengths_, device);
  for (int64_t& length : lengths_) ++length;
  return positions;
}

void DecodingState::select(std::span<const int> parents) {
  sources_.slots.select(parents);
  for (Table& table : targets_ | std::views::values) table.slots.select(parents);
  std::vector<int64_t> lengths;
  for (const int parent : parents) lengths.push_back(lengths_.at(parent));
  lengths_ = std::move(lengths);
  if (carried_.empty()) return;
  const Tensor rows =
      index_tensor(std::vector<int64_t>(parents.begin(), parents.end()), backend_->device());
  for (Tensor& state : carried_ | std::views::values) state = state.index_select(0, rows);
}

Tensor DecodingState::attend_to_past(const void* owner, const ops::AttentionInputs& inputs,
                                     int64_t window) {
  return attend(target_table(window), owner, inputs);
}

Tensor DecodingState::attend_to_source(const void* owner, const ops::AttentionInputs& inputs) {
  return attend(sources_, owner, inputs);
}

const Tensor& DecodingState::store(const void* owner, const Tensor& entries) {
  Table& table = target_table(ops::kNoWindow);
  return store_in(table.caches[owner].keys, table.step.value(), entries);
}

const SlotTable::Step& DecodingState::targets() {
  return target_table(ops::kNoWindow).step.value();
}

Tensor& DecodingState::carried(const void* owner, std::vector<int64_t> shape) {
  Tensor& state = carried_[owner];
  shape.insert(shape.begin(), std::ssize(lengths_) - (state.defined() ? state.size(0) : 0));
  if (shape.front() == 0) return state;
  const Tensor zeros = at::zeros(shape, backend_->device());
  return state = state.defined() ? at::cat({state, zeros}) : zeros;
}

int64_t DecodingState::bytes_of_row(int64_t row) const {
  const auto row_bytes = [](const Tensor& all) {
    return all.defined() ? static_cast<int64_t>(all[0].nbytes()) : 0;
  };
  int64_t bytes = 0;
  for (const Tensor& state : carried_ | std::views::values) bytes += row_bytes(state);
  for (const Table& table : targets_ | std::views::values) {
    for (const Cache& cache : table.caches | std::views::values) {
      bytes += table.step.value().sequences.length(row) *
               (row_bytes(cache.keys) + row_bytes(cache.values));
    }
  }
  return bytes;
}

DecodingState::Table& DecodingState::target_table(int64_t window) {
  Table& table = targets_.try_emplace(window, SlotTable(window + 1)).first->second;
  if (!table.step)
    table.step = table.slots.extend(std::vector<int64_t>(lengths_.size(), 1), backend_->device());
  return table;
}

Tensor DecodingState::attend(Table& table, const void* owner, const ops::AttentionInputs& inputs) {
  Cache& cache = table.caches[owner];
  const SlotTable::Step& now = table.step.value();
  return backend_->cached_attention({inputs.queries, store_in(cache.keys, now, inputs.keys),
                                     store_in(cache.values, now, inputs.values), inputs.heads},
                                    now.slots, now.sequences);
}

}  // namespace tolk
