#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/tensor.h"

namespace tolk {

// Where the sentences lie in a packed [tokens, width] tensor: end to end, with no padding.
class Sequences {
 public:
  Sequences(const std::vector<int64_t>& lengths, at::Device device);

  int64_t count() const { return std::ssize(offsets_) - 1; }
  int64_t tokens() const { return offsets_.back(); }
  int64_t offset(int64_t sentence) const { return offsets_[sentence]; }
  int64_t length(int64_t sentence) const { return offsets_[sentence + 1] - offsets_[sentence]; }
  int64_t longest() const { return longest_; }
  const std::vector<int64_t>& offsets() const { return offsets_; }
  const Tensor& offsets_on_device() const;  // in int32

  // [tokens]: how many tokens of its sentence come before each, and how many after.
  Tensor positions() const;
  Tensor following() const;
  // [count, width] -> [tokens, width], each token with its sentence's row.
  Tensor spread(const Tensor& of_sentences) const;

  // For LibTorch's attention, which wants rectangles. Padding repeats a real row.
  Tensor pad(const Tensor& packed) const;    // [tokens, width] -> [count, longest, width]
  Tensor unpad(const Tensor& padded) const;  // the reverse
  const Tensor& is_real() const;             // [count, longest]

 private:
  struct Padding {
    Tensor token_of_cell;
    Tensor cell_of_token;
    Tensor is_real;
  };

  const Padding& padding() const;

  std::vector<int64_t> offsets_{0};
  int64_t longest_ = 0;
  at::Device device_;
  // These are made on first use; the CPU kernels need neither.
  mutable Tensor offsets_on_device_;
  mutable std::optional<Padding> padding_;
};

}  // namespace tolk
