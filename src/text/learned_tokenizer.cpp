#include "text/learned_tokenizer.h"

#include <sentencepiece_processor.h>

#include "text/unicode.h"

namespace tolk {
namespace {

// A real U+2581 travels as the non-character U+FDD0, which is as long, so offsets stay the same.
constexpr std::string_view kEscapedMetaspace = "\uFDD0";

std::string escape_metaspace(std::string text) {
  return replace_all(std::move(text), kMetaspace, kEscapedMetaspace);
}

}  // namespace

Tokens LearnedTokenizer::encode_normalized(std::string_view normalized) const {
  return model_->EncodeAsIds(escape_metaspace(std::string(normalized)));
}

Tokenized LearnedTokenizer::encode_with_offsets(std::string_view normalized) const {
  const auto encoded = model_->EncodeAsImmutableProto(escape_metaspace(std::string(normalized)));
  Tokenized result;
  for (const auto& piece : encoded.pieces()) {
    result.tokens.push_back(static_cast<Token>(piece.id()));
    result.bytes.push_back({piece.begin(), piece.end()});
  }
  return result;
}

std::string LearnedTokenizer::decode(std::span<const Token> tokens) const {
  const std::string text = model_->DecodeIds({tokens.begin(), tokens.end()});
  return normalize(replace_all(text, kEscapedMetaspace, kMetaspace), Invisibles::keep);
}

Tokens LearnedTokenizer::resample(std::span<const Token> tokens, double strength) const {
  return model_->SampleEncodeAsIds(model_->DecodeIds({tokens.begin(), tokens.end()}), -1,
                                   static_cast<float>(strength));
}

int LearnedTokenizer::size() const { return model_->GetPieceSize(); }

const std::string& LearnedTokenizer::piece(Token token) const { return model_->IdToPiece(token); }

Token LearnedTokenizer::token(std::string_view piece) const { return model_->PieceToId(piece); }

SpecialTokens LearnedTokenizer::special_tokens() const {
  return {.unk = model_->unk_id(), .bos = model_->bos_id(), .eos = model_->eos_id()};
}

}  // namespace tolk
