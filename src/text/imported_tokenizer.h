#pragma once

#include "text/sentence_piece.h"
#include "text/vocabulary.h"

namespace tolk {

// Another toolkit's tokenizer: SentencePiece segments the text, and a vocabulary of its own
// numbers the pieces. What that lacks becomes UNK.
class ImportedTokenizer final : public Tokenizer {
 public:
  ImportedTokenizer(const TokenizerFile& model, std::shared_ptr<const Vocabulary> vocabulary)
      : model_(load_sentence_piece(model)), vocabulary_(std::move(vocabulary)) {}

  Tokens encode_normalized(std::string_view normalized) const override;
  Tokenized encode_with_offsets(std::string_view normalized) const override {
    return segment(normalized, 0);
  }
  std::string decode(std::span<const Token> tokens) const override;

  void seed_sampling(uint32_t seed) const override { seed_sentence_piece(model_, seed); }
  Tokens resample(std::span<const Token> tokens, double strength) const override {
    return segment(decode(tokens), strength).tokens;
  }

  int size() const override { return vocabulary_->size(); }
  const std::string& piece(Token token) const override { return vocabulary_->piece(token); }
  Token token(std::string_view piece) const override {
    return vocabulary_->token(std::string(piece));
  }
  SpecialTokens special_tokens() const override { return Vocabulary::kSpecialTokens; }
  std::span<const std::string> language_tags() const override {
    return vocabulary_->language_tags();
  }
  bool splits_at_spaces() const override { return false; }

 private:
  // With a `strength` above 0, at random.
  Tokenized segment(std::string_view text, double strength) const;

  SentencePieceModel model_;
  std::shared_ptr<const Vocabulary> vocabulary_;
};

}  // namespace tolk
