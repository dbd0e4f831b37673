#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/byte_range.h"

// HTML5's tokens, with their places, so that all else can be written as it was.
namespace tolk {

struct MarkupAttributes : std::map<std::string, std::string, std::less<>> {
  // Empty if there is none.
  std::string_view operator()(std::string_view name) const {
    const auto found = find(name);
    return found == end() ? std::string_view() : found->second;
  }
};

struct HtmlToken {
  enum class Kind { text, start, end, comment };  // a doctype counts as a comment

  Kind kind;
  ByteRange bytes;
  std::string name{};  // in lower case
  MarkupAttributes attributes{};
  bool is_self_closing = false;
};

// They cover the whole text, which need not be valid HTML.
std::vector<HtmlToken> tokenize_html(std::string_view html);
// For each start tag, its end tag if it has one.
std::vector<std::optional<size_t>> find_end_tags(std::span<const HtmlToken> tokens);

// "&nbsp;" and the like; an unknown one comes back as it is.
std::string decode_reference(std::string_view reference);

// Where the attribute's value lies in a start tag of HTML or XML, with its quotes.
std::optional<ByteRange> find_attribute(std::string_view start_tag, std::string_view name);
// Escaped, and in quotes.
std::string quote_attribute(std::string_view value);
// Replaces the attribute's value, or adds it.
std::string with_attribute(std::string start_tag, std::string_view name, std::string_view value);

}  // namespace tolk
