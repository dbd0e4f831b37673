#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tolk {

struct Languages {
  std::string source;
  std::string target;

  bool are_known() const { return !source.empty() && !target.empty(); }
  bool operator==(const Languages&) const = default;
};

// "en-us" for "EN_US", and "de" for "Deutsch", "deu" or "German (Germany)". Any other label is only
// trimmed and put in lower case.
std::string language_tag(std::string_view label);

// The usual short form: "de" for "deu", "zh-Hans" for "cmn_Hans", and "pt-BR" for OPUS's "pob".
std::string canonical_language(const std::string& code);

// In English, or else the code itself.
std::string language_name(const std::string& code);

// Whether the label is the code or name of a widely translated language.
bool is_common_language(std::string_view label);

// How well a label in a file serves for the language that the user wants: 2 if it is that, 1 if
// one of the two is a variety of the other, as en-US is of en, and otherwise 0.
int language_match(std::string_view label, std::string_view wanted);

// The same for any language: by any of its codes, its English name or its own.
int any_language_match(std::string_view label, std::string_view wanted);

// The code of the language that `label` is the English or own name of, or else nothing.
std::string language_named(std::string_view label);

// Whether two codes are likely of one language in one script, as zh-TW and zh-Hant are.
bool are_written_alike(const std::string& code, const std::string& other);

bool is_right_to_left(const std::string& code);

// "en" for train.en, train.en.gz and train.en.txt, and "hch" for train.hch. Otherwise nothing.
std::string language_in_name(const std::filesystem::path& file);

}  // namespace tolk
