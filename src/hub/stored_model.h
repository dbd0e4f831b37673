#pragma once

#include "hub/model_folder.h"
#include "model/transformer.h"

namespace tolk {

Transformer load_model(const ModelFolder& folder, at::Device device);
void save_model(const ModelFolder& folder, const NamedTensors& weights);

}  // namespace tolk
