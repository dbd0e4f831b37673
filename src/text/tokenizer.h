#pragma once

#include <memory>
#include <span>

#include "config/options.h"
#include "text/vocabulary.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace tolk {

// A SentencePiece model. One that tolk has learnt loses nothing: a character without a piece is
// spelt in bytes, and decode(encode(text)) is normalize(text). An imported one has a Vocabulary.
class Tokenizer {
 public:
  static constexpr Token kUnknown = 0;  // only an imported tokenizer produces it
  static constexpr Token kStart = 1;
  static constexpr Token kEnd = 2;

  // `lines` are normalised. A vocabulary too large for them shrinks, with a notice.
  static Tokenizer learn(std::span<const std::string_view> lines, const TokenizerOptions& options);
  // `origin` is named if the bytes are damaged.
  Tokenizer(std::string serialized, const Path& origin,
            std::shared_ptr<const Vocabulary> vocabulary = nullptr);

  // Without kStart or kEnd.
  Tokens encode(std::string_view text) const;
  // Valid UTF-8 on one line, whatever the tokens.
  std::string decode(std::span<const Token> tokens) const;
  // The >>xx<< that `text` starts with, if the model has such marks. It may be one that it lacks.
  std::string_view leading_language_tag(std::string_view text) const;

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
  const std::shared_ptr<const Vocabulary>& vocabulary() const { return vocabulary_; }

 private:
  // With a `strength` above 0, at random.
  Tokens encode_by_vocabulary(std::string_view text, double strength) const;

  std::shared_ptr<const std::string> serialized_;
  std::shared_ptr<const sentencepiece::SentencePieceProcessor> processor_;
  std::shared_ptr<const Vocabulary> vocabulary_;
};

}  // namespace tolk
