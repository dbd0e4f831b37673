#pragma once

#include "model/transformer.h"
#include "text/tokenizers.h"

// T5 has ä and ö but not Ä and Ö, and so has learnt to write "<unk>sterreich".
namespace tolk {

// The small letters whose capitals are to be guessed. Only in German: T5's French also lacks œ, and
// its Romanian has each letter in two forms.
std::u32string letters_without_capitals(const Tokenizer& tokenizer, const ModelConfig& config);

// Whether a word may begin after this token.
bool may_precede_capital(const Tokenizer& tokenizer, Token token);

// For each UNK of the target, the capital that it stands for, or nothing if it copies the source's.
std::vector<std::string> guess_capitals(const Transformer& model, const Tokenizers& tokenizers,
                                        const std::u32string& letters, const Tokens& source,
                                        const Tokens& target);

}  // namespace tolk
