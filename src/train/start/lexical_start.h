#pragma once

#include "corpus/training_data.h"
#include "model/parameters.h"

namespace tolk {

// Starting weights that already translate a little, word for word: cross-attention looks for the
// source token after the one that it has just translated, and copies its embedding, which lies near
// those of its translations. The random part comes from LibTorch's generator.
NamedTensors lexical_start(const ModelOptions& options, const TrainingData& data);

}  // namespace tolk
