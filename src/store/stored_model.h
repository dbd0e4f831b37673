#pragma once

#include "model/transformer.h"
#include "store/model_folder.h"

namespace tolk {

// Weights that are stored in int8 can be loaded into any storage.
Transformer load_model(const ModelFolder& folder, const ops::BackendOptions& backend = {});
bool is_stored_in_int8(const ModelFolder& folder);

void save_model(const ModelFolder& folder, const NamedTensors& weights);
// With its matrices quantised, and their scales beside them.
void save_model_in_int8(const ModelFolder& folder, NamedTensors weights);

}  // namespace tolk
