#pragma once

#include "text/tokenizer.h"

namespace tolk {

// As encode_with_offsets(), but a typographic quote or dash that the vocabulary lacks is read as
// ASCII's, as the text that such a model was trained on had it. A number sign that it would
// change, as NFKC turns 10³ into 103, is one UNK.
Tokenized encode_folding_punctuation(const Tokenizer& tokenizer, std::string_view normalized);
// The same, as Tokenizer::encode().
Tokens encode_as_model_reads(const Tokenizer& tokenizer, std::string_view text);

}  // namespace tolk
