#pragma once

#include "store/model_folder.h"

namespace tolk {

// The model that a file of weights belongs to. A checkpoint has no description of its own, and
// shares that of its run's model.
ModelFolder model_of_weights(const Path& file);

}  // namespace tolk
