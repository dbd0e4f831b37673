#pragma once

#include <optional>

#include "config/settings.h"
#include "corpus/parallel_text.h"

// `tolk train` without a configuration file.
namespace tolk {

// The part of the recipe that suits any corpus.
Config automatic_base();

struct CorpusSize {
  double source_bytes = 0;
  double target_bytes = 0;
  int characters = 0;  // distinct ones
};

CorpusSize measure_corpus(const ParallelText& text);

// Chooses the vocabulary, the model's size, the batch, dropout and the schedule, except for what
// `settings` name. `flops` is the arithmetic that the run's time allows, if it has a time.
Config choose_recipe(Config config, const Settings& settings, const CorpusSize& corpus,
                     std::optional<double> flops);

// The choices, as overrides that would make them again.
std::string describe_recipe(Config config);

}  // namespace tolk
