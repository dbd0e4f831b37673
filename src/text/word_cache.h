#pragma once

#include <unordered_map>

#include "text/tokenizer.h"

namespace tolk {

// Tokenizer::encode for much text. No piece spans a space, so each word is cut once and remembered.
class WordCache {
 public:
  explicit WordCache(Tokenizer tokenizer) : tokenizer_(std::move(tokenizer)) {}

  // `text` is normalised.
  void encode(std::string_view text, Tokens& into);

 private:
  Tokenizer tokenizer_;
  std::unordered_map<std::string, Tokens> tokens_of_word_;
};

}  // namespace tolk
