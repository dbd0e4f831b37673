#include "translate/parts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Cuts before a word if one starts in the second half of a part, and else before a character.
size_t first_part_length(std::span<const Token> tokens, size_t limit, const Tokenizer& tokenizer) {
  if (tokens.size() <= limit) return tokens.size();
  for (const auto is_boundary : {&Tokenizer::starts_word, &Tokenizer::starts_character}) {
    for (size_t length = limit; length > limit / 2; --length) {
      if ((tokenizer.*is_boundary)(tokens[length])) return length;
    }
  }
  return limit;
}

// At least one part, each with only its tokens and its offset.
std::vector<Part> cut_sentence(std::string_view sentence, size_t offset, size_t limit,
                               const Tokenizer& tokenizer) {
  const Tokens tokens = tokenizer.encode(sentence);
  const size_t end = offset + sentence.size();
  std::vector<Part> parts;
  for (std::span rest(tokens);;) {
    const auto taken = rest.first(first_part_length(rest, limit, tokenizer));
    parts.push_back({{Tokens(taken.begin(), taken.end())}, offset});
    rest = rest.subspan(taken.size());
    if (rest.empty()) return parts;
    offset = std::min(
        end, offset + tokenizer.decode(taken).size() + (tokenizer.starts_word(rest[0]) ? 1 : 0));
  }
}

Tokens encode_language_mark(std::string_view mark, const Tokenizer& tokenizer, int64_t line) {
  if (mark.empty()) return {};
  if (!tokenizer.has_piece(mark)) {
    refuse("line {}: the model has no language {}; it has {}", line, mark,
           fmt::join(tokenizer.language_tags() | std::views::take(20), " "));
  }
  return {tokenizer.token(mark)};
}

void add_terms(std::vector<Part>& parts, std::string_view text, const LineCutter& cutter) {
  const Tokenizer& target = cutter.tokenizers.target();
  for (const auto& [offset, entry] : cutter.glossary->find(text)) {
    Query& query = std::prev(std::ranges::upper_bound(parts, offset, {}, &Part::offset))->query;
    const Tokens term = encode_term(target, entry->target);
    if (std::ranges::count(query.terms, term) == 0) query.terms.push_back(term);
    query.continues_word = [&target](Token token) {
      return !target.starts_word(token) && joins_word(to_code_points(target.piece(token)).front());
    };
  }
}

}  // namespace

std::vector<Part> LineCutter::cut(const Line& line, int count) const {
  const Tokenizer& source = tokenizers.source();
  const std::string whole = normalize(line.text);
  const std::string_view mark = source.leading_language_tag(whole);
  const Tokens mark_tokens = encode_language_mark(mark, source, line.number);
  const std::string text = mark.empty() ? whole : normalize(whole.substr(mark.size()));
  if (!has_words(text)) return {};

  // There is no telling how many sentences a prefix stands for.
  const bool splits = config.decoding.split_sentences && line.prefix.empty();
  const size_t limit =
      std::min<size_t>(config.decoding.max_source_tokens, longest - mark_tokens.size());
  std::vector<Part> parts;
  for (const std::string_view sentence :
       splits ? split_sentences(text, config.src_lang) : std::vector<std::string_view>{text}) {
    for (Part& part : cut_sentence(sentence, sentence.data() - text.data(), limit, source)) {
      part.query.source.insert(part.query.source.begin(), mark_tokens.begin(), mark_tokens.end());
      part.query.count = count;
      part.query.stream = (static_cast<uint64_t>(line.number) << 24) + parts.size();
      if (!parts.empty()) {
        const auto passed = std::span(text).first(part.offset).subspan(parts.back().offset);
        part.first_word =
            parts.back().first_word + static_cast<int>(std::ranges::count(passed, ' '));
      }
      parts.push_back(std::move(part));
    }
  }

  if (!line.prefix.empty()) parts.front().query.prefix = tokenizers.target().encode(line.prefix);
  if (std::ranges::count(parts.front().query.prefix, tokenizers.target().special_tokens().unk) >
      0) {
    refuse("line {}: the model's subwords cannot spell the prefix '{}'", line.number, line.prefix);
  }
  if (glossary) add_terms(parts, text, *this);
  for (const Part& part : parts) {
    size_t given = part.query.prefix.size();
    for (const Tokens& term : part.query.terms) given += term.size();
    if (std::cmp_greater(given, longest)) {
      refuse("line {}: its prefix and terms have {} subwords, and the model can write {}",
             line.number, given, longest);
    }
  }
  return parts;
}

Tokens encode_term(const Tokenizer& tokenizer, const std::string& term) {
  Tokens tokens = tokenizer.encode(term);
  if (tokenizer.decode(tokens) != term) return {};
  // A script without spaces needs none before a term.
  if (is_unspaced(to_code_points(term).front()) && tokenizer.decode({tokens.data(), 1}).empty()) {
    tokens.erase(tokens.begin());
  }
  return tokens;
}

}  // namespace tolk
