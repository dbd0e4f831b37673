#pragma once

#include "corpus/training_data.h"
#include "model/transformer.h"
#include "store/model_folder.h"

namespace tolk {

// The model's weights, for the subwords of `data`. A piece that it has keeps its embedding. A new
// one starts from those that spell it and, where both sides share theirs, from its translations'.
NamedTensors transfer_weights(const ModelFolder& model, const TrainingData& data);

}  // namespace tolk
