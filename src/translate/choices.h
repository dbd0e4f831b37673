#pragma once

#include "search/search_batch.h"
#include "text/tokenizer.h"

namespace tolk {

// For each of a segment's translations, which hypothesis of each sentence it has.
using Choices = std::vector<std::vector<size_t>>;

// At most `count`: the best by their scores or by minimum Bayes risk, or else the samples in turn.
Choices choose_hypotheses(std::span<const SearchResult> found, size_t count,
                          const DecodingOptions& options, const Tokenizer& target);

}  // namespace tolk
