#include "text/sentences.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "text/languages.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Those that are often followed by a capital or a number, in the big western European languages.
// ICU has lists too, but takes any word that ends like one of theirs for it.
constexpr std::string_view kAbbreviations =
    " Mr Mrs Ms Messrs Dr Prof Rev Gen Gov Sen Rep Lt Col Capt Sgt St Mt Jr Fig fig Vol vol vs cf "
    "pp"
    " Jan Feb Aug Sept Oct Okt Nov Dec Dez Nr Hr Fr Abb Abs Bd Dipl Ing Mio Mrd Str bzw ca evtl ggf"
    " inkl sog vgl MM Mme Mlle Pr av Sr Sra Srta Dra Ud Sig Dott dott Avv dhr mevr bijv ";
// Languages that write a dot after an ordinal number.
constexpr std::string_view kWithOrdinalDots =
    " cs da de et fi hr hu is lv nb nn no pl sk sl sr tr ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

// Unicode's rules (UAX 29).
icu::BreakIterator& sentence_breaks() {
  thread_local UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createSentenceInstance(icu::Locale::getRoot(), status));
  if (!breaks) fail("cannot load ICU's sentence rules: {}", u_errorName(status));
  return *breaks;
}

// What those rules take for an end and mostly is none: J., z.B., a title, or an ordinal's dot.
bool ends_in_abbreviation(std::string_view sentence, const std::string& language) {
  if (!sentence.ends_with('.')) return false;
  sentence.remove_suffix(1);
  const std::string_view word = sentence.substr(sentence.find_last_of(" (\"") + 1);
  const std::u32string last = to_code_points(word.substr(word.rfind('.') + 1));
  if (last.size() == 1 && u_hasBinaryProperty(static_cast<UChar32>(last[0]), UCHAR_CASED) != 0)
    return true;
  const bool is_small_number = !word.empty() && word.size() <= 2 &&
                               word.find_first_not_of("0123456789") == std::string_view::npos;
  if (!is_small_number) return is_listed(kAbbreviations, word);
  const std::string tag = language_tag(language);
  return is_listed(kWithOrdinalDots, tag.substr(0, tag.find('-')));
}

}  // namespace

std::vector<std::string_view> split_sentences(std::string_view line, const std::string& language) {
  UErrorCode status = U_ZERO_ERROR;
  const char* const bytes = line.data();
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, bytes, std::ssize(line), &status));
  icu::BreakIterator& breaks = sentence_breaks();
  breaks.setText(text.getAlias(), status);

  std::vector<std::string_view> sentences;
  bool is_open = false;  // the last one goes on
  bool has_any_words = false;
  for (int32_t begin = breaks.first(), end = 0; (end = breaks.next()) != icu::BreakIterator::DONE;
       begin = end) {
    std::string_view piece = line.substr(begin, end - begin);
    if (piece.ends_with(' ')) piece.remove_suffix(1);
    const bool piece_has_words = has_words(piece);
    if (!sentences.empty() && (is_open || !piece_has_words)) {
      sentences.back() = {sentences.back().begin(), piece.end()};
    } else {
      sentences.push_back(piece);
    }
    has_any_words |= piece_has_words;
    is_open = !has_any_words || ends_in_abbreviation(piece, language);
  }
  return sentences;
}

}  // namespace tolk
