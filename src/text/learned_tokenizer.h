#pragma once

#include "text/sentence_piece.h"

namespace tolk {

// A SentencePiece model that tolk has learnt. It loses nothing: a character without a piece falls
// back to bytes, so there is no UNK, and decode(encode(text)) is normalize(text).
class LearnedTokenizer final : public Tokenizer {
 public:
  explicit LearnedTokenizer(const TokenizerFile& model);

  Tokens encode_normalized(std::string_view normalized) const override;
  Tokenized encode_with_offsets(std::string_view normalized) const override;
  std::string decode(std::span<const Token> tokens) const override;

  void seed_sampling(uint32_t seed) const override { seed_sentence_piece(model_, seed); }
  Tokens resample(std::span<const Token> tokens, double strength) const override;

  int size() const override;
  const std::string& piece(Token token) const override;
  Token token(std::string_view piece) const override;
  SpecialTokens special_tokens() const override;
  std::span<const std::string> language_tags() const override { return language_tags_; }
  bool splits_at_spaces() const override { return true; }

 private:
  // The one that `text` starts with, if the model has it.
  std::string_view known_tag(std::string_view text) const;

  SentencePieceModel model_;
  std::vector<std::string> language_tags_;
};

}  // namespace tolk
