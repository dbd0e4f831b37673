#include "text/imported_tokenizer.h"

#include <sentencepiece_processor.h>

#include "text/unicode.h"

namespace tolk {

Tokens ImportedTokenizer::encode_normalized(std::string_view normalized) const {
  return segment(normalized, 0).tokens;
}

Tokenized ImportedTokenizer::segment(std::string_view text, double strength) const {
  Tokenized result;
  size_t start = 0;
  // Only a known tag is one token. Other text between >> and << may be a quotation.
  if (const std::string_view tag = leading_language_tag(text); has_piece(tag)) {
    start = tag.size();
    result = {{token(tag)}, {{0, start}}};
  }
  const std::string_view rest = text.substr(start);
  const auto encoded =
      strength > 0 ? model_->SampleEncodeAsImmutableProto(rest, -1, static_cast<float>(strength))
                   : model_->EncodeAsImmutableProto(rest);
  const SpecialTokens special = special_tokens();
  for (const auto& piece : encoded.pieces()) {
    const Token found = vocabulary_->token(piece.piece());
    result.tokens.push_back(special.contains(found) ? special.unk : found);
    result.bytes.push_back({start + piece.begin(), start + piece.end()});
  }
  return result;
}

std::string ImportedTokenizer::decode(std::span<const Token> tokens) const {
  std::vector<std::string> pieces;
  for (const Token token : tokens) {
    if (!special_tokens().contains(token)) pieces.push_back(piece(token));
  }
  // A piece of the other language's model passes through with its metaspace.
  return normalize(replace_all(model_->DecodePieces(pieces), kMetaspace, " "), Invisibles::keep);
}

}  // namespace tolk
