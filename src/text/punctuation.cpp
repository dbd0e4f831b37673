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

}  // namespace

Tokenized encode_folding_punctuation(const Tokenizer& tokenizer, std::string_view normalized) {
  Tokenized encoded = tokenizer.encode_with_offsets(normalized);
  const Token unk = tokenizer.special_tokens().unk;
  if (std::ranges::count(encoded.tokens, unk) == 0) return encoded;
  std::vector<bool> is_unknown(normalized.size());
  for (size_t i = 0; i < encoded.tokens.size(); ++i) {
    for (size_t at = encoded.bytes[i].begin; at < encoded.bytes[i].end; ++at)
      is_unknown[at] = encoded.tokens[i] == unk;
  }

  std::string folded;
  std::vector<size_t> origins;  // for each byte of that, and for its end
  size_t at = 0;
  for (const char32_t sign : to_code_points(normalized)) {
    std::string bytes;
    append_utf8(bytes, sign);
    const char ascii = is_unknown[at] ? ascii_form(sign) : '\0';
    folded += ascii != '\0' ? std::string(1, ascii) : bytes;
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
