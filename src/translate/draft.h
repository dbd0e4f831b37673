#pragma once

#include <optional>

#include "translate/alignment.h"
#include "translate/segment.h"

namespace tolk {

// A token's text, or a part of it that is all letters or one other character.
struct Subword {
  std::string text;
  bool follows_space = false;
  bool continues_word = false;
  std::vector<float> shares{};  // of each source token in it
  std::optional<size_t> tag{};  // which it stands for
  bool is_fixed = false;        // as a prefix or a term is
};

// A sentence's translation, aligned, while it gets what the model did not write.
class Draft {
 public:
  Draft(const Sentence& sentence, const Tokenizer& tokenizer, const SpelledTokens& target,
        const SoftAlignment& alignment);

  const Sentence& sentence() const { return sentence_; }
  std::vector<IndexRange> words() const;
  // Of these source tokens in these subwords.
  float share(IndexRange part, IndexRange tokens) const;
  // As whole words, of which the last may have an ending.
  std::vector<IndexRange> find(std::string_view phrase, bool may_be_inflected = false) const;
  // The free words that translate these bytes of the source, if any clearly do.
  IndexRange translation_of(ByteRange bytes) const;

  // The first takes the old one's space.
  void replace(IndexRange part, std::vector<Subword> others);
  // Beside the translation of the neighbour of these bytes, and spaced as in the source.
  void insert(ByteRange bytes, std::string_view source, std::vector<Subword> others);
  // Fixed, and aligned with these bytes alone.
  Subword copy_of(ByteRange bytes, std::string text) const;

  std::vector<Subword> subwords;

 private:
  void keep_words_apart(IndexRange added);
  size_t place_beside(ByteRange bytes, bool goes_after) const;

  const Sentence& sentence_;
  size_t prefix_ = 0;  // subwords
};

// The run of scores with the highest sum. It is empty only if they all are minus infinity.
IndexRange best_run(std::span<const float> scores);

}  // namespace tolk
