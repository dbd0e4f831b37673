#include "text/alphabet.h"

#include <unicode/resbund.h>
#include <unicode/uniset.h>

#include <algorithm>

#include "text/languages.h"
#include "text/unicode.h"

namespace tolk {

Alphabet::Alphabet(const std::string& language) {
  if (language.empty()) return;
  UErrorCode status = U_ZERO_ERROR;
  const icu::ResourceBundle bundle(nullptr, canonical_language(language).c_str(), status);
  if (status == U_USING_DEFAULT_WARNING) return;
  const icu::UnicodeSet letters(bundle.getStringEx("ExemplarCharacters", status), status);
  for (int32_t range = 0; U_FAILURE(status) == 0 && range < letters.getRangeCount(); ++range) {
    for (UChar32 letter = letters.getRangeStart(range); letter <= letters.getRangeEnd(range);
         ++letter)
      letters_ += static_cast<char32_t>(letter);
  }
}

bool Alphabet::has_letter_beyond(const Alphabet& other, std::string_view text) const {
  return !other.letters_.empty() && std::ranges::any_of(to_code_points(text), [&](char32_t sign) {
    return std::ranges::binary_search(letters_, sign) &&
           !std::ranges::binary_search(other.letters_, sign);
  });
}

}  // namespace tolk
