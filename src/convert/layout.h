#pragma once

#include "config/options.h"
#include "ops/tensor.h"

// How the tensors of a Hugging Face MarianMT model correspond to tolk's.
namespace tolk::marian {

struct Link {
  std::string ours;
  std::vector<std::string> theirs;  // ours is these, one below the other
  std::vector<int64_t> shape;       // of each of theirs
  std::optional<int> model_axis;    // the one that runs along the residual stream
};

// For all tensors inside the layers.
std::vector<Link> layer_links(const ModelOptions& model);

// Marian has the sines in the first half of a position's vector and the cosines in the second,
// where the paper alternates them. Nothing else in the network tells one column from another, so
// reordering those of every weight turns either into the other. This is our column for each of
// theirs.
Tensor column_order(int64_t d_model);

constexpr const char* kPadPiece = "<pad>";  // their BOS

}  // namespace tolk::marian
