#include "metrics/characters.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

namespace tolk::metrics {

Text lowercase(TextView text) {
  auto own = icu::UnicodeString::fromUTF32(reinterpret_cast<const UChar32*>(text.data()),
                                           static_cast<int32_t>(text.size()));
  own.toLower(icu::Locale::getRoot());
  Text lower(own.countChar32(), 0);
  UErrorCode status = U_ZERO_ERROR;
  own.toUTF32(reinterpret_cast<UChar32*>(lower.data()), static_cast<int32_t>(lower.size()), status);
  return lower;
}

TextView trim_start(TextView text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

TextView trim_end(TextView text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<TextView> split_words(TextView text) {
  std::vector<TextView> words;
  words.reserve(text.size() / 4);
  for (text = trim_start(text); !text.empty(); text = trim_start(text)) {
    size_t size = 1;
    while (size < text.size() && !is_space(text[size])) ++size;
    words.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return words;
}

}  // namespace tolk::metrics
