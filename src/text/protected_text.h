#pragma once

#include "text/marked_text.h"

// What plain text has that must not be translated. docs/documents.md lists the forms.
namespace tolk {

// As tags without codes, in order: placeholders, URLs, addresses, emoji and HTML's tags.
std::vector<Tag> find_protected(std::string_view text);

// The text with those too, but for any that `except` has.
MarkedText protect(const MarkedText& marked, std::string_view except = {});

// As against a placeholder.
bool is_url_or_address(std::string_view protected_word);
// As %d and {count} do.
bool stands_for_number(std::string_view placeholder);

}  // namespace tolk
