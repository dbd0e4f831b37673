#pragma once

#include <span>

#include "corpus/encoded_corpus.h"
#include "model/transformer.h"

namespace tolk {

// The batch of which a pass takes a part. Its seed alone then decides dropout. For the CPU.
struct WholeBatch {
  std::span<const Example> examples;
  uint64_t seed;
};

// Summed over the target tokens. With R-Drop, it is the mean of the two passes.
ops::Loss batch_loss(const Transformer& model, std::span<const Example> examples, Mode mode,
                     const ops::LossOptions& options, const WholeBatch* whole = nullptr,
                     const OutputSample* sample = nullptr);

}  // namespace tolk
