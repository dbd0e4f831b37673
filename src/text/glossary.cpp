#include "text/glossary.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "text/languages.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool is_word_boundary(std::u32string_view text, size_t at) {
  return at == 0 || at == text.size() || !joins_word(text[at - 1]) || !joins_word(text[at]);
}

// "IT" is not "it".
bool is_acronym(std::string_view term) {
  return term.size() > 1 && term.size() <= 3 &&
         std::ranges::all_of(term, [](char byte) { return byte >= 'A' && byte <= 'Z'; });
}

// A singular's ending, and its plural's.
using Endings = std::vector<std::pair<std::string_view, std::string_view>>;

Endings plural_endings(const std::string& language) {
  static const std::map<std::string, Endings> known{
      {"da", {{"", "er"}, {"", "e"}, {"e", "er"}}},
      {"de",
       {{"", "e"},
        {"", "en"},
        {"", "er"},
        {"", "ern"},
        {"", "es"},
        {"", "s"},
        {"e", "en"},
        {"l", "ln"},
        {"r", "rn"},
        {"in", "innen"}}},
      {"en",
       {{"", "s"},
        {"s", "ses"},
        {"x", "xes"},
        {"h", "hes"},
        {"o", "oes"},
        {"y", "ies"},
        {"f", "ves"},
        {"fe", "ves"},
        {"man", "men"},
        {"is", "es"},
        {"child", "children"}}},
      {"es", {{"", "s"}, {"", "es"}, {"z", "ces"}, {"ón", "ones"}}},
      {"fr", {{"", "s"}, {"u", "ux"}, {"al", "aux"}}},
      {"it", {{"o", "i"}, {"e", "i"}, {"a", "e"}, {"co", "chi"}, {"ca", "che"}, {"io", "i"}}},
      {"nl", {{"", "s"}, {"", "en"}}},
      {"pt", {{"", "s"}, {"", "es"}, {"ão", "ões"}, {"l", "is"}, {"m", "ns"}}},
      {"sv", {{"", "er"}, {"", "ar"}, {"a", "or"}, {"e", "ar"}}}};
  const std::string code = language_tag(canonical_language(language));
  const auto found = known.find(code.substr(0, code.find('-')));
  return found == known.end() ? Endings() : found->second;
}

// "Häuser" for "Haus", and "Themen" for "Thema".
bool is_inflection(std::u32string_view word, std::u32string_view term) {
  constexpr size_t kLongestEnding = 3;
  const size_t stem = term.size() > 4 ? term.size() - (term.size() > 6 ? 2 : 1) : term.size();
  return word.size() >= stem && word.size() <= term.size() + kLongestEnding &&
         std::ranges::equal(word.substr(0, stem), term.substr(0, stem), {}, base_letter,
                            base_letter);
}

}  // namespace

Glossary::Glossary(std::string name, const std::vector<Entry>& entries) : name_(std::move(name)) {
  for (const Entry& entry : entries) add(entry);
}

Glossary::Glossary(const std::vector<std::pair<std::string, std::string>>& terms)
    : name_("glossary") {
  for (const auto& [source, target] : terms) {
    Entry entry{normalize(source), normalize(target), std::ssize(entries_) + 1};
    if (entry.source.empty() || entry.target.empty())
      refuse("{}:{}: a term is empty", name_, entry.line);
    add(std::move(entry));
  }
}

void Glossary::add(Entry entry) {
  const std::u32string key = to_code_points(fold_case(entry.source));
  std::vector<size_t>& alike = by_folded_source_[key];
  for (const size_t index : alike) {
    const Entry& earlier = entries_[index];
    if (earlier.source == entry.source && earlier.target != entry.target) {
      refuse("{}:{}: '{}' has another translation on line {}; keep one", name_, entry.line,
             entry.source, earlier.line);
    }
  }
  alike.push_back(entries_.size());
  lengths_.insert(key.size());
  entries_.push_back(std::move(entry));
}

void Glossary::set_language(const std::string& language) {
  constexpr size_t kShortest = 3;  // or "as" would be the plural of "a"
  for (const auto& [singular, plural] : plural_endings(language)) {
    for (size_t i = 0; i < entries_.size(); ++i) {
      const std::string term = fold_case(entries_[i].source);
      if (!term.ends_with(singular) || to_code_points(term).size() < kShortest) continue;
      const std::u32string key =
          to_code_points(term.substr(0, term.size() - singular.size()) + std::string(plural));
      by_plural_.emplace(key, i);
      lengths_.insert(key.size());
    }
  }
}

std::vector<Glossary::Match> Glossary::find(std::string_view line) const {
  const std::u32string text =
      to_code_points(fold_case(line));  // a character for each of the line's
  const std::vector<size_t> offsets = character_offsets(line);
  std::vector<Match> matches;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_word_boundary(text, at)) continue;
    for (const size_t length : lengths_) {
      if (at + length > text.size() || !is_word_boundary(text, at + length)) continue;
      const ByteRange bytes{offsets[at], offsets[at + length]};
      const std::u32string key = text.substr(at, length);
      if (const auto found = by_folded_source_.find(key); found != by_folded_source_.end()) {
        // An entry in the very case of the text comes before the others.
        const size_t best = std::ranges::min(found->second, {}, [&](size_t index) {
          return entries_[index].source != bytes.of(line);
        });
        if (is_acronym(entries_[best].source) && entries_[best].source != bytes.of(line)) continue;
        matches.push_back({bytes, &entries_[best]});
      } else if (const auto singular = by_plural_.find(key); singular != by_plural_.end()) {
        const std::string& source = entries_[singular->second].source;
        if (is_acronym(source) && !bytes.of(line).starts_with(source)) continue;
        matches.push_back({bytes, &entries_[singular->second], true});
      } else {
        continue;
      }
      at += length - 1;
      break;
    }
  }
  return matches;
}

std::vector<ByteRange> find_term(std::string_view text, std::string_view term,
                                 bool may_be_inflected) {
  const std::u32string signs = to_code_points(text);
  const std::u32string wanted = to_code_points(term);
  const std::vector<size_t> offsets = character_offsets(text);
  std::vector<ByteRange> found;
  for (size_t at = 0; at + wanted.size() <= signs.size(); ++at) {
    if (base_letter(signs[at]) != base_letter(wanted.front()) || !is_word_boundary(signs, at))
      continue;
    size_t end = at + wanted.size();
    while (!is_word_boundary(signs, end)) ++end;
    const std::u32string_view words = std::u32string_view(signs).substr(at, end - at);
    if (words != wanted && !(may_be_inflected && is_inflection(words, wanted))) continue;
    found.push_back({offsets[at], offsets[end]});
    at = end - 1;
  }
  return found;
}

}  // namespace tolk
