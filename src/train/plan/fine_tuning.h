#pragma once

#include "config/settings.h"
#include "store/model_folder.h"

namespace tolk {

// Whether the corpus is in the model's languages, as far as it names any.
bool keeps_languages(const DataOptions& data, const ModelFolder& model);

// `config` with the architecture of the model that it starts from, and with that model's languages
// and decoding where `settings` name none. Refuses an override of the architecture.
Config adopt_model(Config config, const Settings& settings, ModelFolder model);

// Settings for a short new run on the corpus of `run`, by its recipe at half the rate. Refuses a
// model folder, which does not know its corpus.
Settings further_training(const Path& run, int steps);

}  // namespace tolk
