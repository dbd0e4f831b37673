#pragma once

#include <span>

#include "corpus/encoded_corpus.h"
#include "model/transformer.h"

namespace tolk {

// One forward pass over the examples. With R-Drop, the sums are the mean of two passes.
ops::Loss batch_loss(const Transformer& model, std::span<const Example> examples, Mode mode,
                     const ops::LossOptions& options);

}  // namespace tolk
