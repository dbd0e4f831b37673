#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "config/tokens.h"
#include "text/unicode.h"

namespace tolk {

// A tokenizer's model or vocabulary, as it is stored.
struct TokenizerFile {
  std::string bytes;
  std::filesystem::path origin;  // named if the bytes are damaged
};

struct Tokenized {
  Tokens tokens;
  std::vector<ByteRange> bytes;  // of each token, with the space before it
};

// Text to subwords and back, without BOS or EOS.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  // Normalises the text first.
  Tokens encode(std::string_view text) const;
  virtual Tokens encode_normalized(std::string_view normalized) const = 0;
  // The same tokens, and where in the text they lie.
  virtual Tokenized encode_with_offsets(std::string_view normalized) const = 0;
  // Valid UTF-8 on one line, whatever the tokens.
  virtual std::string decode(std::span<const Token> tokens) const = 0;

  // SentencePiece seeds a thread's generator once, so only a new thread may call this.
  virtual void seed_sampling(uint32_t seed) const = 0;
  // A random segmentation of the same text; see TokenizerOptions::sampling.
  virtual Tokens resample(std::span<const Token> tokens, double strength) const = 0;

  virtual int size() const = 0;
  virtual const std::string& piece(Token token) const = 0;
  virtual Token token(std::string_view piece) const = 0;  // UNK if there is no such piece
  virtual SpecialTokens special_tokens() const = 0;
  // A multilingual model is told the target language by a tag such as >>fr<< before the text.
  virtual std::span<const std::string> language_tags() const = 0;
  // Whether no piece spans a space, so that each word can be encoded by itself.
  virtual bool splits_at_spaces() const = 0;

  bool has_piece(std::string_view piece) const { return token(piece) != special_tokens().unk; }
  // A model of Khmer or Burmese from reader_version 1 has learnt where words end by U+200B.
  Invisibles invisibles() const;
  // The >>xx<< that `text` starts with, if the model has such tags. It may be one that it lacks.
  std::string_view leading_language_tag(std::string_view text) const;
  bool starts_word(Token token) const;
  // Whether it would make one word with a letter before it.
  bool continues_word(Token token) const;
  bool starts_character(Token token) const;
};

}  // namespace tolk
