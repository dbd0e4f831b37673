#include "ops/sequences.h"

#include <algorithm>
#include <numeric>

namespace tolk {

Sequences::Sequences(const std::vector<int64_t>& lengths, at::Device device) : device_(device) {
  offsets_.reserve(lengths.size() + 1);
  for (const int64_t length : lengths) {
    TORCH_CHECK(length > 0, "an empty sequence has nothing to attend to");
    offsets_.push_back(offsets_.back() + length);
    longest_ = std::max(longest_, length);
  }
}

const Tensor& Sequences::offsets_on_device() const {
  if (!offsets_on_device_.defined()) {
    offsets_on_device_ = send(index_tensor(offsets_, at::kCPU).to(at::kInt), device_);
  }
  return offsets_on_device_;
}

Tensor Sequences::positions() const {
  std::vector<int64_t> positions(tokens());
  for (int64_t i = 0; i < count(); ++i) {
    std::iota(positions.begin() + offset(i), positions.begin() + offset(i + 1), 0);
  }
  return index_tensor(positions, device_);
}

Tensor Sequences::following() const {
  return spread(index_tensor(offsets_, device_).diff()) - 1 - positions();
}

Tensor Sequences::spread(const Tensor& of_sentences) const {
  return of_sentences.repeat_interleave(index_tensor(offsets_, device_).diff(), 0, tokens());
}

Tensor Sequences::pad(const Tensor& packed) const {
  return packed.index_select(0, padding().token_of_cell).view({count(), longest_, -1});
}

Tensor Sequences::unpad(const Tensor& padded) const {
  return padded.reshape({count() * longest_, -1}).index_select(0, padding().cell_of_token);
}

const Tensor& Sequences::is_real() const { return padding().is_real; }

const Sequences::Padding& Sequences::padding() const {
  if (!padding_) {
    const Tensor offsets = at::tensor(offsets_).unsqueeze(1);
    const Tensor ends = offsets.slice(0, 1);
    const Tensor cells = offsets.slice(0, 0, count()) + at::arange(longest_);  // [count, longest]
    const Tensor real = cells < ends;
    padding_ = {.token_of_cell = send(at::minimum(cells, ends - 1).flatten(), device_),
                .cell_of_token = send(real.flatten().nonzero().flatten(), device_),
                .is_real = send(real, device_)};
  }
  return *padding_;
}

}  // namespace tolk
