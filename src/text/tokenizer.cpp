#include "text/tokenizer.h"

#include "text/sentence_piece.h"

namespace tolk {

Tokens Tokenizer::encode(std::string_view text) const {
  return encode_normalized(normalize(text, invisibles()));
}

Invisibles Tokenizer::invisibles() const {
  return has_piece("\u200B") ? Invisibles::keep_zero_width_space : Invisibles::drop;
}

std::string_view Tokenizer::leading_language_tag(std::string_view text) const {
  if (language_tags().empty() || !text.starts_with(">>")) return {};
  const size_t end = text.find("<<");
  return end == std::string_view::npos || text.find(' ') < end ? "" : text.substr(0, end + 2);
}

bool Tokenizer::starts_word(Token token) const { return piece(token).starts_with(kMetaspace); }

bool Tokenizer::continues_word(Token token) const {
  return !starts_word(token) && joins_word(to_code_points(piece(token)).front());
}

bool Tokenizer::starts_character(Token token) const {
  // UTF-8 continues a character with the bytes <0x80> to <0xBF>.
  return piece(token).size() != 6 || piece(token) < "<0x80>" || piece(token) > "<0xBF>";
}

}  // namespace tolk
