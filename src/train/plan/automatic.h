#pragma once

#include <optional>

#include "config/settings.h"
#include "corpus/survey.h"
#include "train/plan/passes.h"

// `tolk train` without a configuration file.
namespace tolk {

// The part of the recipe that suits any corpus.
Config automatic_base();

// By the time and the workers, but by no measurement: one command always gives the same subwords,
// so that its runs can be ensembled.
int choose_vocab_size(Config config, const CorpusSize& corpus, Workers workers);

// On a CPU, the output layer would be much of a small model's work.
double choose_softmax_share(const Config& config, Workers workers);

// Chooses the model's size, the batch, dropout and the schedule, except for what
// `settings` name. `flops` is the arithmetic that the run's time allows, if it has a time. The
// vocabulary is config.tokenizer's.
Config choose_recipe(Config config, const Settings& settings, const CorpusSize& corpus,
                     std::optional<double> flops);

// The same for a model of tolk's own that goes on to other languages, and so keeps its size.
Config choose_transfer(Config config, const Settings& settings, const CorpusSize& corpus,
                       std::optional<double> flops);

// The same for any other trained model: a few epochs of Adam. What it knew is worth
// guarding only if the run `keeps_languages`.
Config choose_fine_tuning(Config config, const Settings& settings, const CorpusSize& corpus,
                          std::optional<double> flops, bool keeps_languages);

// The `flops` with which this configuration would be planned to train on that many tokens.
double flops_for(const Config& config, double tokens);

// The choices, as overrides that would make them again.
std::string describe_recipe(Config config);

}  // namespace tolk
