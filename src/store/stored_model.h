#pragma once

#include "model/transformer.h"
#include "store/model_folder.h"

namespace tolk {

// Weights that are stored in int8 can be loaded into any storage.
Transformer load_model(const ModelFolder& folder, const ops::BackendOptions& backend = {});
// The width of its weights, if they are stored in int8.
std::optional<int> stored_int8_bits(const ModelFolder& folder);

// With `int8_bits`, its matrices are quantised, and their scales lie beside them.
void save_model(const ModelFolder& folder, const NamedTensors& weights,
                std::optional<int> int8_bits = {});

}  // namespace tolk
