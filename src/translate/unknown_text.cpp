#include "translate/unknown_text.h"

#include <algorithm>

#include "text/sentence_piece.h"

namespace tolk {

std::vector<UnknownText> find_unknown(const Tokenizer& tokenizer, std::span<const Token> tokens,
                                      std::span<const ByteRange> bytes, std::string_view line) {
  std::vector<UnknownText> found;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != tokenizer.special_tokens().unk) continue;
    const auto [begin, end] = bytes[i];
    const std::u32string next = to_code_points(line.substr(end, 4));
    found.push_back({std::string(bytes[i].of(line)), begin == 0 || line[begin - 1] == ' ',
                     !next.empty() && joins_word(next.front()), bytes[i]});
  }
  return found;
}

std::string decode_with(const Tokenizer& tokenizer, std::span<const Token> tokens,
                        std::span<const UnknownText> unknown) {
  if (unknown.empty()) return tokenizer.decode(tokens);
  std::string text;
  for (const UnknownText& next : unknown) {
    const size_t at = std::ranges::find(tokens, tokenizer.special_tokens().unk) - tokens.begin();
    if (at == tokens.size()) break;
    text += tokenizer.decode(tokens.first(at));
    const bool model_wrote_space = at > 0 && tokenizer.piece(tokens[at - 1]) == kMetaspace;
    // The ³ of 10³ belongs to what it follows.
    const bool is_number = std::ranges::any_of(to_code_points(next.text), is_number_sign);
    if (next.follows_space || (model_wrote_space && !is_number)) text += ' ';
    text += next.text;
    tokens = tokens.subspan(at + 1);
    if (!next.leads_word && !tokens.empty() && tokenizer.starts_word(tokens[0])) text += ' ';
  }
  return normalize(text + tokenizer.decode(tokens), Invisibles::keep);
}

}  // namespace tolk
