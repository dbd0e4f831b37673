#pragma once

#include "config/settings.h"
#include "hub/model_folder.h"

namespace tolk {

// `config` with the architecture of the model that it starts from, and with that model's languages
// and decoding where `settings` name none. Refuses an override of the architecture.
Config adopt_model(Config config, const Settings& settings, const ModelFolder& model);

}  // namespace tolk
