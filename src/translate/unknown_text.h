#pragma once

#include "text/tokenizer.h"

// What an imported vocabulary cannot spell reaches the model as UNK. It is carried over: the
// translation has each UNK of its source, for the same text and in the same order.
namespace tolk {

struct UnknownText {
  std::string text;
  bool follows_space;  // or starts the sentence
  bool leads_word;     // a letter or digit follows
  ByteRange bytes{};
};

struct SpelledTokens {
  Tokens tokens;
  std::vector<UnknownText> unknown;  // one for each UNK
  bool lacks_unknown = false;        // those of its source
};

// One for each UNK among the tokens, whose bytes are those of `line`.
std::vector<UnknownText> find_unknown(const Tokenizer& tokenizer, std::span<const Token> tokens,
                                      std::span<const ByteRange> bytes, std::string_view line);

// As Tokenizer::decode(), with the text of each UNK.
std::string decode_with(const Tokenizer& tokenizer, std::span<const Token> tokens,
                        std::span<const UnknownText> unknown);

}  // namespace tolk
