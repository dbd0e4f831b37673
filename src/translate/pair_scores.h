#pragma once

#include "translate/pair_batches.h"
#include "translate/text_translator.h"

namespace tolk {

struct PairScore {
  double log_prob = 0;
  int64_t tokens = 0;  // of the target, with its EOS; 0 if the model cannot hold the pair
};

// How likely the model finds each target, given its source.
std::vector<PairScore> score_pairs(const Ensemble& ensemble, std::span<const TokenPair> pairs);
std::vector<PairScore> score_pairs(const TextTranslator& translator,
                                   std::span<const std::string> sources,
                                   std::span<const std::string> targets);

// The mean of -log p over the tokens of all the pairs.
double cross_entropy(std::span<const PairScore> scores);

// Nothing if no pair has a score.
std::optional<double> perplexity(std::span<const PairScore> scores);

}  // namespace tolk
