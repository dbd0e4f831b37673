#pragma once

#include "convert/families.h"

// How a T5 model corresponds to tolk's. T5 scales neither its scores nor its embeddings, and the
// paper scales both, so queries are stored √d_k times as large, and embeddings √d_model times as
// small. That is also just what T5 does to an output layer that is tied to them.
namespace tolk::hf::t5 {

// For all tensors but the embeddings and the output layer.
std::vector<Link> links(const ModelOptions& model);

// Multiplies the queries in `weights`, which are ours, by d_k to this power.
void scale_queries(const ModelOptions& model, double power, NamedTensors& weights);

// Their names of the activation functions, as in feed_forward_proj.
struct FeedForwardKind {
  const char* name;
  Nonlinearity activation;
  bool is_gated;
};
inline constexpr std::array<FeedForwardKind, 3> kFeedForwardKinds{
    {{"relu", Nonlinearity::relu, false},
     {"gated-gelu", Nonlinearity::gelu_tanh, true},
     {"gated-silu", Nonlinearity::swish, true}}};

// See Family.
void read(const Checkpoint& theirs, const Path& out);
void find_misfits(const ModelFolder& folder, std::set<std::string>& misfits);
void write(const ModelFolder& folder, const Path& out);

}  // namespace tolk::hf::t5
