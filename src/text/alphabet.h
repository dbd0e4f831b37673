#pragma once

#include <string>

namespace tolk {

// The small letters that a language is written with, as ICU lists them.
class Alphabet {
 public:
  explicit Alphabet(const std::string& language);

  // Whether `text` has one that `other` lacks. Never, if either language is unknown.
  bool has_letter_beyond(const Alphabet& other, std::string_view text) const;

 private:
  std::u32string letters_;  // sorted
};

}  // namespace tolk
