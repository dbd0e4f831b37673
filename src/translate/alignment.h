#pragma once

#include "corpus/encoded_corpus.h"
#include "translate/model_probe.h"

namespace tolk {

// For each target token, the share of each source token in it.
using SoftAlignment = std::vector<std::vector<float>>;

// From the cross-attention of a second pass, in batches.
std::vector<SoftAlignment> align(const ModelProbe& probe, std::span<const Example> pairs);

}  // namespace tolk
