#pragma once

#include "convert/families.h"

// How the tensors of a Hugging Face MarianMT model correspond to tolk's. Pegasus is the same
// with pre-norm, and serves for export.
namespace tolk::hf::marian {

struct ColumnLink : Link {
  std::optional<int> model_axis;  // the one that runs along the residual stream
};

// For all tensors but the tables and the output bias.
std::vector<ColumnLink> layer_links(const ModelOptions& model);

// Marian has the sines in the first half of a position's vector and the cosines in the second,
// where the paper alternates them. Nothing else in the network tells one column from another, so
// reordering those of every weight turns either into the other. This is our column for each of
// theirs.
Tensor column_order(int64_t d_model);

// See Family.
void read(const Checkpoint& theirs, const Path& out);
void find_misfits(const ModelFolder& folder, std::set<std::string>& misfits);
void write(const ModelFolder& folder, const Path& out);

}  // namespace tolk::hf::marian
