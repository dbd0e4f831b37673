#pragma once

#include "documents/html_tokens.h"
#include "text/marked_text.h"

// Text with inline HTML or XML.
namespace tolk {

// Its tags keep their very bytes as codes, and write(escape_markup) gives it back.
MarkedText read_fragment(std::string_view markup);
// The same for some of a page's tokens.
MarkedText read_fragment(std::string_view html, std::span<const HtmlToken> tokens);

// An element that no sentence runs into or out of.
bool is_block(std::string_view element);
// One that has no end tag.
bool is_void(std::string_view element);
// Code, and what says translate="no".
bool is_left_alone(const HtmlToken& start);

}  // namespace tolk
