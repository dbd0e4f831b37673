#include "text/sentences.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/ures.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "base/error.h"
#include "text/languages.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Those that are often followed by a capital or a number, in the big western European languages.
// They count in any language, beside ICU's list for that.
constexpr std::string_view kAbbreviations =
    " Mr Mrs Ms Messrs Dr Prof approx incl max min Rev Gen Gov Sen Rep Lt Col Capt Sgt St Mt Jr "
    "Fig fig Vol vol vs cf "
    "pp"
    " Jan Feb Aug Sept Oct Okt Nov Dec Dez Nr Hr Fr Abb Abs Bd Dipl Ing Mio Mrd Str bzw ca evtl ggf"
    " inkl sog vgl MM Mme Mlle Pr av Sr Sra Srta Dra Ud Sig Dott dott Avv dhr mevr bijv ";
// Languages that write a dot after an ordinal number.
constexpr std::string_view kWithOrdinalDots =
    " cs da de et fi hr hu is lv nb nn no pl sk sl sr tr ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

// ICU lists "OK.", "Joe." and "mar." too. To miss a sentence's end may lose the next sentence.
bool may_be_word(std::string_view abbreviation) {
  const auto has_any = [&](std::string_view letters) {
    return abbreviation.find_first_of(letters) != std::string_view::npos;
  };
  return has_any("aeiouyAEIOUY") ||
         (has_any("BCDFGHJKLMNPQRSTVWXZ") && !has_any("bcdfghjklmnpqrstvwxz"));
}

// ICU itself would take any word that ends like one of these for it.
std::set<std::string, std::less<>> listed_abbreviations(const icu::Locale& locale) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUResourceBundlePointer rules(
      ures_openDirect("ICUDATA-brkitr", locale.getLanguage(), &status));
  const icu::LocalUResourceBundlePointer exceptions(
      ures_getByKey(rules.getAlias(), "exceptions", nullptr, &status));
  const icu::LocalUResourceBundlePointer list(
      ures_getByKey(exceptions.getAlias(), "SentenceBreak", nullptr, &status));
  std::set<std::string, std::less<>> words;
  while (U_SUCCESS(status) != 0 && ures_hasNext(list.getAlias()) != 0) {
    std::string word;
    words.insert(
        icu::ures_getNextUnicodeString(list.getAlias(), nullptr, &status).toUTF8String(word));
  }
  return words;
}

// Unicode's rules (UAX 29) as ICU has them for a language, and the exceptions to them.
struct SentenceRules {
  explicit SentenceRules(const std::string& language) {
    const icu::Locale locale(canonical_language(language_tag(language)).c_str());
    UErrorCode status = U_ZERO_ERROR;
    breaks.reset(icu::BreakIterator::createSentenceInstance(locale, status));
    if (!breaks) fail("cannot load ICU's sentence rules: {}", u_errorName(status));
    abbreviations = listed_abbreviations(locale);
    has_ordinal_dots = is_listed(kWithOrdinalDots, locale.getLanguage());
  }

  // J., z.B., a title, or an ordinal's dot.
  bool ends_in_abbreviation(std::string_view sentence, std::string_view next) const {
    if (!sentence.ends_with('.')) return false;
    std::string_view word = sentence.substr(sentence.find_last_of(" (\"") + 1);
    const bool is_before_digit = !next.empty() && next[0] >= '0' && next[0] <= '9';
    if (abbreviations.contains(word) && (is_before_digit || !may_be_word(word))) return true;
    word.remove_suffix(1);
    const std::u32string last = to_code_points(word.substr(word.rfind('.') + 1));
    if (last.size() == 1 && u_hasBinaryProperty(static_cast<UChar32>(last[0]), UCHAR_CASED) != 0)
      return true;
    const bool is_small_number = !word.empty() && word.size() <= 2 &&
                                 word.find_first_not_of("0123456789") == std::string_view::npos;
    return is_small_number ? has_ordinal_dots : is_listed(kAbbreviations, word);
  }

  std::unique_ptr<icu::BreakIterator> breaks;
  std::set<std::string, std::less<>> abbreviations;
  bool has_ordinal_dots;
};

const SentenceRules& rules_for(const std::string& language) {
  thread_local std::map<std::string, SentenceRules> known;
  return known.try_emplace(language, language).first->second;
}

// As in `"Where is it?" she asks.`
bool is_quoted_within(std::string_view piece, std::string_view next) {
  const char32_t last = last_character(piece);
  const char32_t first = first_character(next);
  return u_getIntPropertyValue(static_cast<UChar32>(last), UCHAR_SENTENCE_BREAK) == U_SB_CLOSE &&
         u_islower(static_cast<UChar32>(first)) != 0;
}

// For a piece that no space follows.
bool ends_inside_url(std::string_view piece) {
  if (piece.empty() || std::string_view("?!.").find(piece.back()) == std::string_view::npos)
    return false;
  piece.remove_suffix(1);
  return piece.substr(piece.rfind(' ') + 1).find_first_of("/.=&") != std::string_view::npos;
}

}  // namespace

std::vector<std::string_view> split_sentences(std::string_view line, const std::string& language) {
  UErrorCode status = U_ZERO_ERROR;
  const char* const bytes = line.data();
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, bytes, std::ssize(line), &status));
  const SentenceRules& rules = rules_for(language);
  icu::BreakIterator& breaks = *rules.breaks;
  breaks.setText(text.getAlias(), status);

  std::vector<std::string_view> sentences;
  bool is_open = false;  // the last one goes on
  bool has_any_words = false;
  for (int32_t begin = breaks.first(), end = 0; (end = breaks.next()) != icu::BreakIterator::DONE;
       begin = end) {
    std::string_view piece = line.substr(begin, end - begin);
    const bool is_spaced = piece.ends_with(' ');
    if (is_spaced) piece.remove_suffix(1);
    const bool piece_has_words = has_words(piece);
    if (!sentences.empty() && (is_open || !piece_has_words)) {
      sentences.back() = {sentences.back().begin(), piece.end()};
    } else {
      sentences.push_back(piece);
    }
    has_any_words |= piece_has_words;
    is_open = !has_any_words || rules.ends_in_abbreviation(piece, line.substr(end)) ||
              is_quoted_within(piece, line.substr(end)) || (!is_spaced && ends_inside_url(piece));
  }
  return sentences;
}

}  // namespace tolk
