#pragma once

#include <unordered_map>

#include "text/tokenizer.h"

namespace tolk {

// The ids of an imported model's pieces, which are not SentencePiece's own. Stored as a JSON list.
class Vocabulary {
 public:
  static constexpr SpecialTokens kSpecialTokens{.unk = 0, .bos = 1, .eos = 2};

  explicit Vocabulary(const TokenizerFile& file);

  int size() const { return static_cast<int>(pieces_.size()); }
  const std::string& piece(Token token) const { return pieces_.at(token); }
  Token token(const std::string& piece) const;  // UNK if there is no such piece
  const std::vector<std::string>& language_tags() const { return language_tags_; }

 private:
  std::vector<std::string> pieces_;
  std::unordered_map<std::string, Token> tokens_;
  std::vector<std::string> language_tags_;
};

}  // namespace tolk
