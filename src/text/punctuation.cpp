#include "text/punctuation.h"

#include <algorithm>

namespace tolk {
namespace {

// Or 0.
char ascii_form(char32_t sign) {
  const auto is_among = [&](std::u32string_view signs) {
    return signs.find(sign) != std::u32string_view::npos;
  };
  if (is_among(U"‘’‚‛′‹›")) return '\'';
  if (is_among(U"“”„‟«»")) return '"';
  return is_among(U"‐‑‒–—―−") ? '-' : '\0';
}

// Of private use, and so in no vocabulary.
constexpr std::string_view kUnknownSign = "\U0010FFFD";

bool changes_number(const Tokenizer& tokenizer, char32_t sign) {
  if (!is_number_sign(sign)) return false;
  std::string text;
  append_utf8(text, sign);
  return tokenizer.decode(tokenizer.encode(text)) != text &&
         std::ranges::count(tokenizer.encode(kUnknownSign), tokenizer.special_tokens().unk) > 0;
}

}  // namespace

Tokenized encode_folding_punctuation(const Tokenizer& tokenizer, std::string_view normalized) {
  Tokenized encoded = tokenizer.encode_with_offsets(normalized);
  const Token unk = tokenizer.special_tokens().unk;
  const std::u32string signs = to_code_points(normalized);
  const auto is_changed = [&](char32_t sign) { return changes_number(tokenizer, sign); };
  if (std::ranges::count(encoded.tokens, unk) == 0 && std::ranges::none_of(signs, is_changed))
    return encoded;
  std::vector<bool> is_unknown(normalized.size());
  for (size_t i = 0; i < encoded.tokens.size(); ++i) {
    for (size_t at = encoded.bytes[i].begin; at < encoded.bytes[i].end; ++at)
      is_unknown[at] = encoded.tokens[i] == unk;
  }

  std::string folded;
  std::vector<size_t> origins;  // for each byte of that, and for its end
  size_t at = 0;
  for (const char32_t sign : signs) {
    std::string bytes;
    append_utf8(bytes, sign);
    const char ascii = is_unknown[at] ? ascii_form(sign) : '\0';
    if (ascii != '\0') {
      folded += ascii;
    } else {
      folded += is_changed(sign) ? kUnknownSign : bytes;
    }
    origins.resize(folded.size(), at);
    at += bytes.size();
  }
  origins.push_back(at);
  encoded = tokenizer.encode_with_offsets(folded);
  for (ByteRange& bytes : encoded.bytes) bytes = {origins[bytes.begin], origins[bytes.end]};
  return encoded;
}

Tokens encode_as_model_reads(const Tokenizer& tokenizer, std::string_view text) {
  return encode_folding_punctuation(tokenizer, normalize(text, tokenizer.invisibles())).tokens;
}

}  // namespace tolk
