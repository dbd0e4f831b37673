#pragma once

#include "model/transformer.h"
#include "store/model_folder.h"

namespace tolk {

// The model's weights, for other subwords. A piece that it has keeps its embedding, and a new one
// gets the mean of those that spell it.
NamedTensors transfer_weights(const ModelFolder& model, const Tokenizers& tokenizers);

}  // namespace tolk
