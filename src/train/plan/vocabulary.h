#pragma once

#include "config/settings.h"
#include "corpus/training_data.h"
#include "store/model_folder.h"

namespace tolk {

// A new run's subwords: those of tokenizer.from, those of the model that it starts from unless they
// fit badly, or else new ones, and in any case with its language tags. `config` gets what follows
// from them. `named` is its data before that took any languages from the model.
Tokenizers choose_tokenizers(Config& config, const Settings& settings, const DataOptions& named,
                             const std::optional<ModelFolder>& start, TrainingText& text);

}  // namespace tolk
