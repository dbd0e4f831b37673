#pragma once

#include "config/options.h"
#include "text/languages.h"
#include "text/tokenizer.h"

// Which languages a run's corpora translate between. See docs/multilingual.md.
namespace tolk {

// A language that all the training corpora share goes into data.src_lang or data.tgt_lang. Where
// they differ that is left empty, and each corpus has its own.
void settle_languages(DataOptions& data);

// The rest is for data that has been settled.
Languages languages_of(const CorpusOptions& corpus, const DataOptions& data);
// Each once, in the order of the corpora.
std::vector<Languages> directions_of(const DataOptions& data);
// For each training corpus, whether it has those languages.
std::vector<bool> corpora_of(const Languages& direction, const DataOptions& data);
// What the model needs to tell its target languages apart: none if it has one.
std::vector<std::string> tags_needed(const DataOptions& data);
// What a direction's sources start with, if anything.
std::string tag_of(const Languages& direction, const DataOptions& data, const Tokenizer& source);

// The corpora's own weights, times what gives each direction a share of an epoch that grows with
// its pairs to the power 1 / data.sampling_temperature.
std::vector<double> balanced_weights(const DataOptions& data, const std::vector<size_t>& pairs);

}  // namespace tolk
