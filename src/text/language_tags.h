#pragma once

#include "text/tokenizers.h"

// The tags, such as >>fr<<, that tell a multilingual model what to translate into.
namespace tolk {

inline std::string tag_of_language(const std::string& code) { return ">>" + code + "<<"; }
inline std::string language_of_tag(std::string_view tag) {
  return std::string(tag.substr(2, tag.size() - 4));
}

// The one that fits that language best, or else nothing.
std::string find_language_tag(const Tokenizer& source, const std::string& language);

// `line` after `tag`, unless that is empty or the line has its own.
std::string with_language_tag(const Tokenizer& source, const std::string& tag,
                              std::string_view line);

// With those of `tags` that they lack as new last pieces of the source's vocabulary.
Tokenizers add_language_tags(const Tokenizers& tokenizers, std::span<const std::string> tags);

}  // namespace tolk
