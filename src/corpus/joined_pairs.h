#pragma once

#include <deque>

#include "corpus/copy_augmentation.h"

namespace tolk {

// The target language's tag and back-translation's, which are no part of the text.
std::span<const Token> leading_tags(std::span<const Token> source, const Tokenizer& tokenizer);

// Makes long pairs of short ones: each is joined, by `chance`, to the one before it, if both have
// the same tags and no side outgrows `max_tokens`. A full stop that both sides have at the seam
// goes. The new pairs' tokens are kept in `storage`.
std::vector<Example> join_pairs(std::span<const Example> pairs, double chance, size_t max_tokens,
                                const Tokenizers& tokenizers, Random random,
                                std::deque<AugmentedPair>& storage);

}  // namespace tolk
