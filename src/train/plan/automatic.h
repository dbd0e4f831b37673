#pragma once

#include <optional>

#include "config/settings.h"
#include "corpus/survey.h"

// `tolk train` without a configuration file.
namespace tolk {

// The part of the recipe that suits any corpus.
Config automatic_base();

// Chooses the vocabulary, the model's size, the batch, dropout and the schedule, except for what
// `settings` name. `flops` is the arithmetic that the run's time allows, if it has a time.
Config choose_recipe(Config config, const Settings& settings, const CorpusSize& corpus,
                     std::optional<double> flops);

// The same for a model that is trained already: a few epochs of Adam. What it knew is worth
// guarding only if the run `keeps_languages`.
Config choose_fine_tuning(Config config, const Settings& settings, const CorpusSize& corpus,
                          std::optional<double> flops, bool keeps_languages);

// The choices, as overrides that would make them again.
std::string describe_recipe(Config config);

}  // namespace tolk
