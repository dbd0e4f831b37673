#pragma once

#include "search/constraints.h"
#include "text/glossary.h"
#include "text/tokenizers.h"

namespace tolk {

struct Line {
  std::string text;
  int64_t number = 0;    // from 1, for messages and for sampling
  std::string prefix{};  // the translation starts with this
};

// What is translated at once: a sentence of a line, or a piece of one that is too long.
struct Part {
  Query query;
  size_t offset = 0;   // in the normalised line, in bytes
  int first_word = 0;  // counted by spaces
};

// Cuts lines into parts, and gives each its terms.
struct LineCutter {
  Tokenizers tokenizers;
  ModelConfig config;
  int longest;  // tokens that the model can read or write
  std::shared_ptr<const Glossary> glossary;

  // None for a line without letters or digits. `count` translations are wanted.
  std::vector<Part> cut(const Line& line, int count) const;
};

// A term as it stands inside a sentence, or nothing if the tokenizer cannot spell it.
Tokens encode_term(const Tokenizer& tokenizer, const std::string& term);

}  // namespace tolk
