#pragma once

#include "text/edits.h"
#include "text/tokenizer.h"

// Models learn from ordinary sentences, and to them one in capitals is other subwords.
namespace tolk {

// If the sentence is all in capitals, the edits that give each word the case in which it has the
// fewest subwords. None if that saves none, as for a model that was trained on capitals.
std::vector<Edit> truecase(std::string_view sentence, const Tokenizer& tokenizer,
                           const std::string& language);

// By the language's rules: ß is SS, and Turkish keeps the dot of i.
std::string in_capitals(std::string_view text, const std::string& language);

}  // namespace tolk
