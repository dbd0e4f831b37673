#include "model/decoding_state.h"

#include <ranges>

namespace tolk {

Tensor DecodingState::begin_step(const Sequences* joining, const ops::Backend& backend) {
  if (!layout_) layout_ = (backend.follows_slots() ? make_slot_layout : make_lane_layout)(backend);
  device_ = backend.device();
  lengths_.resize(lengths_.size() + (joining != nullptr ? joining->count() : 0), 0);
  Tensor positions = index_tensor(lengths_, device_);
  for (int64_t& length : lengths_) ++length;
  layout_->begin_step(joining, positions);
  return positions;
}

void DecodingState::select(std::span<const int> parents) {
  layout_->select(parents);
  std::vector<int64_t> lengths;
  for (const int parent : parents) lengths.push_back(lengths_.at(parent));
  lengths_ = std::move(lengths);
  if (carried_.empty()) return;
  const Tensor rows = index_tensor(parents, device_);
  for (Tensor& state : carried_ | std::views::values) state = state.index_select(0, rows);
}

Tensor DecodingState::attend_to_past(const void* owner, const ops::AttentionInputs& inputs,
                                     int64_t window) {
  Cache& cache = caches_[{owner, window}];
  if (inputs.keys.defined()) {
    layout_->store(cache.keys, inputs.keys, window);
    layout_->store(cache.values, inputs.values, window);
  }
  return layout_->attend({inputs.queries, cache.keys, cache.values, inputs.heads,
                          inputs.distance_bias, inputs.routing},
                         window);
}

Tensor DecodingState::attend_to_source(const void* owner, const ops::AttentionInputs& inputs) {
  return attend_to_past(owner, inputs, CacheLayout::kSource);
}

Tensor DecodingState::attend_to_shared_past(const void* owner, const ops::AttentionInputs& inputs) {
  Tensor& keys = caches_[{owner, ops::kNoWindow}].keys;
  layout_->store(keys, inputs.keys, ops::kNoWindow);
  return layout_->attend(
      {inputs.queries, keys, keys.slice(-1, 0, inputs.values.size(1)), inputs.heads},
      ops::kNoWindow);
}

Tensor& DecodingState::carried(const void* owner, std::vector<int64_t> shape) {
  Tensor& state = carried_[owner];
  shape.insert(shape.begin(), std::ssize(lengths_) - (state.defined() ? state.size(0) : 0));
  if (shape.front() == 0) return state;
  const Tensor zeros = at::zeros(shape, device_);
  return state = state.defined() ? at::cat({state, zeros}) : zeros;
}

int64_t DecodingState::bytes_of_row(int64_t row) const {
  const auto token_bytes = [](const Tensor& cache) {
    return cache.defined() ? cache.size(-1) * cache.element_size() : 0;
  };
  int64_t bytes = 0;
  for (const Tensor& state : carried_ | std::views::values) {
    bytes += static_cast<int64_t>(state[0].nbytes());
  }
  for (const auto& [key, cache] : caches_) {
    if (key.second == CacheLayout::kSource) continue;
    bytes += std::min(lengths_.at(row), key.second + 1) *
             (token_bytes(cache.keys) + token_bytes(cache.values));
  }
  return bytes;
}

}  // namespace tolk
