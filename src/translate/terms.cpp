#include "translate/terms.h"

#include <algorithm>

#include "text/glossary.h"
#include "text/regex.h"

namespace tolk {
namespace {

// As it stands inside a sentence, or nothing if the tokenizer cannot spell it.
Tokens encode_term(const Tokenizer& tokenizer, const std::string& term) {
  Tokens tokens = tokenizer.encode(term);
  if (tokens.empty() || tokenizer.decode(tokens) != term) return {};
  // A script without spaces needs none before a term.
  if (is_unspaced(first_character(term)) && tokenizer.decode({tokens.data(), 1}).empty())
    tokens.erase(tokens.begin());
  return tokens;
}

// The copy of its translation that is aligned with it best, and that no other term has.
IndexRange find_free(const Draft& draft, const Term& term, const std::vector<bool>& is_taken) {
  std::vector<IndexRange> found = draft.find(term.translation, term.is_inflected);
  std::erase_if(found, [&](IndexRange one) { return is_taken[one.begin]; });
  if (found.empty()) return {};
  const IndexRange tokens = draft.sentence().tokens_in(term.bytes);
  return std::ranges::max(found, {}, [&](IndexRange one) { return draft.share(one, tokens); });
}

// Fixes the terms that the draft has, and returns the others.
std::vector<const Term*> fix_terms(Draft& draft) {
  std::vector<bool> is_taken(draft.subwords.size());
  std::vector<const Term*> missing;
  for (const Term& term : draft.sentence().terms) {
    const IndexRange found = find_free(draft, term, is_taken);
    if (found.empty()) missing.push_back(&term);
    for (size_t i = found.begin; i < found.end; ++i)
      is_taken[i] = draft.subwords[i].is_fixed = true;
  }
  return missing;
}

// Of a compound, in characters. Fewer are an ending.
constexpr size_t kShortestPart = 4;

bool is_compound_part(std::string_view text) {
  return to_code_points(text).size() >= kShortestPart;
}

bool is_capitalised(std::string_view text) { return is_capital(first_character(text)); }

// Where a word has the term as one of its parts, as "Goldmedaille" has.
std::optional<ByteRange> find_in_compound(const std::string& word, const std::string& term) {
  const std::string folded = fold_case(word);
  const size_t begin = folded.size() == word.size() && is_compound_part(term)
                           ? folded.find(fold_case(term))
                           : std::string::npos;
  // "israelisch" is derived from "Israel", and no compound of it.
  if (begin == std::string::npos || is_capitalised(word) != is_capitalised(term))
    return std::nullopt;
  const bool has_head = is_compound_part(word.substr(0, begin));
  const size_t end = std::min(begin + term.size(), word.size());
  return has_head || (begin == 0 && is_compound_part(word.substr(end)))
             ? std::optional(ByteRange{begin, end})
             : std::nullopt;
}

// A run of words, of which some bytes translate a term's source.
struct OwnWords {
  IndexRange subwords;
  ByteRange bytes;  // of their text
};

std::string text_of(const Draft& draft, IndexRange part) {
  std::string text;
  for (size_t i = part.begin; i < part.end; ++i) text += draft.subwords[i].text;
  return text;
}

OwnWords find_own_words(const Draft& draft, const Term& term) {
  constexpr float kAlignedElsewhere = 0.2;
  const IndexRange tokens = draft.sentence().tokens_in(term.bytes);
  for (const IndexRange word : draft.words()) {
    auto bytes = draft.subwords[word.begin].is_fixed
                     ? std::nullopt
                     : find_in_compound(text_of(draft, word), term.translation);
    if (!bytes || draft.share(word, tokens) < kAlignedElsewhere / 4) continue;
    // What links the parts goes too, as the s of "Wohnungsbau" and the n of "Brückenbau".
    static const Regex takes_s("(?:ung|heit|keit|schaft|ion|tät)$");
    if (takes_s.find(term.translation) && text_of(draft, word)[bytes->end] == 's') ++bytes->end;
    for (size_t i = word.begin, end = 0; i < word.end && end < bytes->end; ++i) {
      end += draft.subwords[i].text.size();
      if (end > bytes->end && end <= bytes->end + 2) bytes->end = end;
    }
    return {word, *bytes};
  }
  const IndexRange words = draft.translation_of(term.bytes);
  IndexRange core = words;
  const auto is_other = [&](size_t i) {
    return core.end - core.begin > 1 && draft.share({i, i + 1}, tokens) < kAlignedElsewhere;
  };
  while (!core.empty() && is_other(core.begin) && draft.subwords[core.begin + 1].continues_word)
    ++core.begin;
  while (!core.empty() && is_other(core.end - 1) && draft.subwords[core.end - 1].continues_word)
    --core.end;
  return {words,
          {text_of(draft, {words.begin, core.begin}).size(),
           text_of(draft, {words.begin, core.end}).size()}};
}

// The other parts of a compound stay, with hyphens, so that the term is a word of its own.
void replace_own_words(Draft& draft, const OwnWords& own, Subword term) {
  const std::string text = text_of(draft, own.subwords);
  Subword head = draft.subwords[own.subwords.begin];
  Subword tail = draft.subwords[own.subwords.end - 1];
  head.text = text.substr(0, own.bytes.begin);
  tail.text = text.substr(own.bytes.end);
  tail.continues_word = tail.follows_space = false;
  const Subword hyphen{.text = "-", .shares = term.shares};
  const bool is_noun = is_capitalised(term.text);
  std::vector parts{std::move(term)};
  if (is_compound_part(head.text)) parts.insert(parts.begin(), {head, hyphen});
  if (is_compound_part(tail.text)) {
    std::string initial;
    append_utf8(initial,
                is_noun ? capital_of(first_character(tail.text)) : first_character(tail.text));
    tail.text.replace(0, character_offsets(tail.text)[1], initial);
    parts.insert(parts.end(), {hyphen, tail});
  }
  draft.replace(own.subwords, std::move(parts));
}

// The largest share that a source token has in any subword.
float coverage(const Draft& draft, size_t token) {
  float most = 0;
  for (size_t i = 0; i < draft.subwords.size(); ++i)
    most = std::max(most, draft.share({i, i + 1}, {token, token + 1}));
  return most;
}

}  // namespace

std::optional<Query> query_with_terms(const Sentence& sentence, const Tokenizer& target,
                                      int max_length) {
  constexpr size_t kMostTokens = 48;  // the search has a beam for each
  Query query = sentence.query;
  size_t tokens = 0;
  for (const Term& term : sentence.terms) {
    Tokens spelled = encode_term(target, term.translation);
    if (spelled.empty() || std::ranges::count(query.terms, spelled) > 0) continue;
    tokens += spelled.size();
    query.terms.push_back(std::move(spelled));
  }
  if (tokens == 0 || tokens > kMostTokens ||
      std::cmp_greater(tokens + query.prefix.size(), max_length))
    return std::nullopt;
  if (std::ranges::none_of(sentence.terms, &Term::is_inflected))
    query.continues_word = [&target](Token token) { return target.continues_word(token); };
  return query;
}

bool has_all_terms(const Sentence& sentence, const std::string& translation) {
  static const Regex word(R"([\p{L}\p{M}]++)");
  return std::ranges::all_of(sentence.terms, [&](const Term& term) {
    return !find_term(translation, term.translation, term.is_inflected).empty() ||
           std::ranges::any_of(word.find_all(translation), [&](const Regex::Match& match) {
             return find_in_compound(std::string(match[0].value().of(translation)),
                                     term.translation)
                 .has_value();
           });
  });
}

bool fits_terms_in(const Draft& constrained, const Draft& free) {
  constexpr float kClearShare = 0.5;
  const Sentence& sentence = constrained.sentence();
  for (size_t token = 0; token < sentence.token_bytes.size(); ++token) {
    if (coverage(free, token) > kClearShare && coverage(constrained, token) < kClearShare / 2)
      return false;
  }
  Draft fixed = constrained;
  fix_terms(fixed);
  return std::ranges::all_of(sentence.terms, [&](const Term& term) {
    const IndexRange tokens = sentence.tokens_in(term.bytes);
    const IndexRange own = find_free(fixed, term, std::vector<bool>(fixed.subwords.size()));
    const IndexRange other = fixed.translation_of(term.bytes);
    return !own.empty() && fixed.share(own, tokens) > kClearShare / 2 &&
           (other.empty() || fixed.share(other, tokens) < kClearShare);
  });
}

void put_terms_in_place(Draft& draft, std::string_view source) {
  for (const Term* term : fix_terms(draft)) {
    const Subword given = draft.copy_of(term->bytes, term->translation);
    if (const OwnWords own = find_own_words(draft, *term); !own.subwords.empty()) {
      replace_own_words(draft, own, given);
    } else if (draft.find(term->translation, term->is_inflected).empty()) {
      draft.insert(term->bytes, source, {given});
    }
  }
}

}  // namespace tolk
