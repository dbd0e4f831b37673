#pragma once

#include <unordered_map>

#include "text/tokenizer.h"

namespace tolk {

// Tokenizer::encode for much text. Each word is tokenised once and remembered.
class WordCache {
 public:
  explicit WordCache(const Tokenizer& tokenizer) : tokenizer_(tokenizer) {}

  // `text` is normalised.
  void encode(std::string_view text, Tokens& into);

 private:
  const Tokenizer& tokenizer_;
  std::unordered_map<std::string, Tokens> tokens_of_word_;
};

}  // namespace tolk
