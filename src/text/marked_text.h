#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/byte_range.h"

namespace tolk {

// What a translation must have exactly once, though the model never reads it.
struct Tag {
  enum class Kind {
    start,
    end,
    empty,           // goes with the word beside it, as a footnote's mark or an emoji does
    word,            // a placeholder, a URL, or an element that is not translated
    space,           // a line break within a sentence
    sentence_break,  // one that ends it
  };

  Kind kind;
  ByteRange bytes;           // of the text; a word has some
  std::string code{};        // is written in their place. Without one, the bytes are the tag
  std::string name{};        // pairs a start with an end
  bool keeps_order = false;  // among such tags, as %s and %d must
  ByteRange in_file{};       // for its document's writer
};

// Plain text, and its inline markup in order.
struct MarkedText {
  std::string text;
  std::vector<Tag> tags{};

  // Adds the tag at the end, with `covered` as its bytes.
  void append(Tag tag, std::string_view covered = {});
  // For a tag whose place alone tells what it is: a word, or an empty one.
  void append_placeholder(Tag tag, std::string_view next_text);
  // It ends the sentence, unless a comma comes before it or a small letter after.
  void append_line_break(Tag tag, std::string_view next_text);

  // With spaces in place of the tags' bytes.
  std::string running_text() const;
  // The text with the tags' codes.
  std::string write(const std::function<std::string(std::string_view)>& escape) const;
};

// The text of a word tag that has none of its own.
constexpr std::string_view kObjectReplacement = "\uFFFC";

// Whether a code between these takes a word's place.
bool stands_for_word(std::string_view before, std::string_view after);
// Whether it parts two words that would otherwise be one.
bool parts_words(std::string_view before, std::string_view after);

// For each start or end, the other. A pair that overlaps another, holds a tag that keeps its order
// or is nested very deeply has none: such tags cannot move past each other.
std::vector<std::optional<size_t>> find_partners(std::span<const Tag> tags);

// With &, < and > as references.
std::string escape_markup(std::string_view text);

}  // namespace tolk
