#pragma once

#include <map>
#include <memory>

#include "search/grammar.h"
#include "text/tokenizer.h"

namespace tolk {

// A vocabulary's opening brackets, each with its closing one.
using BracketTokens = std::map<Token, Token>;

BracketTokens find_brackets(const Tokenizer& target);
// Refuses a vocabulary that has none.
BracketTokens require_brackets(const Tokenizer& target);

// The well-formed trees whose leaves are these words. There is at least one.
std::shared_ptr<const Grammar> make_tree_grammar(BracketTokens brackets,
                                                 const std::vector<Tokens>& words, Token eos);

}  // namespace tolk
