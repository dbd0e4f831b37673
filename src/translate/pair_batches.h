#pragma once

#include "corpus/encoded_corpus.h"
#include "model/packing.h"
#include "text/tokenizers.h"

// Sentence pairs, as teacher forcing takes them.
namespace tolk {

struct TokenPair {
  Tokens source;
  Tokens target;

  size_t longer_side() const { return std::max(source.size(), target.size()); }
};

std::vector<TokenPair> encode_pairs(const Tokenizers& tokenizers,
                                    std::span<const std::string> sources,
                                    std::span<const std::string> targets);

struct PairBatch {
  TokenSpans sources;
  TokenSpans targets;

  void append(std::span<const Example> examples);
};

// In their order, and small enough to hold all their logits or attention weights.
std::vector<PairBatch> in_batches(std::span<const Example> examples);

}  // namespace tolk
