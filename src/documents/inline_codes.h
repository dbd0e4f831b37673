#pragma once

#include "documents/html_tokens.h"
#include "text/marked_text.h"

// XLIFF's and TMX's elements that stand for the codes of an original document.
namespace tolk {

struct InlineCode {
  std::string_view element;
  const MarkupAttributes& attributes;
  std::string_view original;  // its content, such as <b> or %1
};

// As against those that enclose text, as <g> does.
bool is_inline_code(std::string_view element);

// Adds `tag` as what the code shows itself to be.
void append_code(MarkedText& marked, Tag tag, const InlineCode& code, std::string_view next_text);

// What a model learns from: no tags, but a placeholder where a code stands for a word, here or in
// the pair's other side.
std::string text_for_training(const MarkedText& marked, const MarkedText& other_side);

}  // namespace tolk
