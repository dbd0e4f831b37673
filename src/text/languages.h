#pragma once

#include <string>
#include <string_view>

namespace tolk {

struct Languages {
  std::string source;
  std::string target;

  bool are_known() const { return !source.empty() && !target.empty(); }
};

// "en-us" for "EN_US", and "de" for "Deutsch", "deu" or "German (Germany)". Any other label is only
// trimmed and put in lower case.
std::string language_tag(std::string_view label);

// The usual short form: "de" for "deu", and "zh-Hans" for "cmn_Hans".
std::string canonical_language(const std::string& code);

// In English, or else the code itself.
std::string language_name(const std::string& code);

// Whether the label is the code or name of a widely translated language.
bool is_common_language(std::string_view label);

// How well a label in a file serves for the language that the user wants: 2 if it is that, 1 if
// one of the two is a variety of the other, as en-US is of en, and otherwise 0.
int language_match(std::string_view label, std::string_view wanted);

}  // namespace tolk
