#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/options.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace tolk {

using Token = int32_t;
using Tokens = std::vector<Token>;

// A SentencePiece model that loses nothing: a character without a piece is spelt in bytes, and
// decode(encode(text)) is normalize(text).
class Tokenizer {
 public:
  static constexpr Token kUnknown = 0;  // SentencePiece wants one; it is never produced
  static constexpr Token kStart = 1;
  static constexpr Token kEnd = 2;

  // `lines` are normalised. A vocabulary too large for them shrinks, with a notice.
  static Tokenizer learn(std::span<const std::string_view> lines, const TokenizerOptions& options);
  // `origin` is named if the bytes are damaged.
  Tokenizer(std::string serialized, const Path& origin);

  // Without kStart or kEnd.
  Tokens encode(std::string_view text) const;
  // Valid UTF-8 on one line, whatever the tokens.
  std::string decode(std::span<const Token> tokens) const;

  // SentencePiece seeds a thread's generator once, so only a new thread may call this.
  void seed_sampling(uint32_t seed) const;
  // The same text, cut at random in another way; see TokenizerOptions::sampling.
  Tokens resample(std::span<const Token> tokens, double strength) const;

  int size() const;
  const std::string& piece(Token token) const;
  Token token(std::string_view piece) const;  // kUnknown if there is no such piece
  bool starts_word(Token token) const;
  bool starts_character(Token token) const;
  const std::string& serialized() const { return *serialized_; }

 private:
  std::shared_ptr<const std::string> serialized_;
  std::shared_ptr<const sentencepiece::SentencePieceProcessor> processor_;
};

}  // namespace tolk
