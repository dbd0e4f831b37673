#include "text/learned_tokenizer.h"

#include <sentencepiece_processor.h>

#include <algorithm>

#include "text/unicode.h"

namespace tolk {
namespace {

// A real U+2581 travels as the non-character U+FDD0, which is as long, so offsets stay the same.
constexpr std::string_view kEscapedMetaspace = "\uFDD0";

std::string escape_metaspace(std::string text) {
  return replace_all(std::move(text), kMetaspace, kEscapedMetaspace);
}

}  // namespace

LearnedTokenizer::LearnedTokenizer(const TokenizerFile& model)
    : model_(load_sentence_piece(model)) {
  for (Token id = 0; id < size(); ++id) {
    if (model_->IsControl(id) && piece(id).starts_with(">>")) language_tags_.push_back(piece(id));
  }
}

std::string_view LearnedTokenizer::known_tag(std::string_view text) const {
  const std::string_view tag = leading_language_tag(text);
  return !tag.empty() && model_->IsControl(token(tag)) ? tag : "";
}

Tokens LearnedTokenizer::encode_normalized(std::string_view normalized) const {
  if (!known_tag(normalized).empty()) return encode_with_offsets(normalized).tokens;
  return model_->EncodeAsIds(escape_metaspace(std::string(normalized)));
}

Tokenized LearnedTokenizer::encode_with_offsets(std::string_view normalized) const {
  const std::string_view tag = known_tag(normalized);
  const auto encoded =
      model_->EncodeAsImmutableProto(escape_metaspace(std::string(normalized.substr(tag.size()))));
  Tokenized result;
  if (!tag.empty()) result = {{token(tag)}, {{0, tag.size()}}};
  for (const auto& piece : encoded.pieces()) {
    result.tokens.push_back(static_cast<Token>(piece.id()));
    result.bytes.push_back({tag.size() + piece.begin(), tag.size() + piece.end()});
  }
  return result;
}

std::string LearnedTokenizer::decode(std::span<const Token> tokens) const {
  const std::string text = model_->DecodeIds({tokens.begin(), tokens.end()});
  return normalize(replace_all(text, kEscapedMetaspace, kMetaspace), Invisibles::keep);
}

Tokens LearnedTokenizer::resample(std::span<const Token> tokens, double strength) const {
  // Tags are control pieces, which have no text.
  const auto text = std::ranges::find_if(tokens, [&](Token id) { return !model_->IsControl(id); });
  Tokens sampled = model_->SampleEncodeAsIds(model_->DecodeIds({text, tokens.end()}), -1,
                                             static_cast<float>(strength));
  sampled.insert(sampled.begin(), tokens.begin(), text);
  return sampled;
}

int LearnedTokenizer::size() const { return model_->GetPieceSize(); }

const std::string& LearnedTokenizer::piece(Token token) const { return model_->IdToPiece(token); }

Token LearnedTokenizer::token(std::string_view piece) const { return model_->PieceToId(piece); }

SpecialTokens LearnedTokenizer::special_tokens() const {
  return {.unk = model_->unk_id(), .bos = model_->bos_id(), .eos = model_->eos_id()};
}

}  // namespace tolk
