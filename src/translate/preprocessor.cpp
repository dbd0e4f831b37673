#include "translate/preprocessor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <regex>

#include "base/error.h"
#include "store/model_folder.h"
#include "text/punctuation.h"
#include "text/sentences.h"
#include "text/unicode.h"
#include "translate/capitals.h"

namespace tolk {
namespace {

// Ends before a word if one starts in the second half of the limit, and else before a character.
size_t first_piece_length(std::span<const Token> tokens, size_t limit, const Tokenizer& tokenizer) {
  if (tokens.size() <= limit) return tokens.size();
  for (const auto is_boundary : {&Tokenizer::starts_word, &Tokenizer::starts_character}) {
    for (size_t length = limit; length > limit / 2; --length) {
      if ((tokenizer.*is_boundary)(tokens[length])) return length;
    }
  }
  return limit;
}

// Appends one sentence of `line`, in pieces of at most `limit` tokens. Bytes are still the line's.
void add_sentence(std::string_view line, ByteRange bytes, size_t limit, const Tokenizer& tokenizer,
                  std::vector<Sentence>& sentences) {
  auto [tokens, token_bytes] = encode_folding_punctuation(tokenizer, bytes.of(line));
  for (ByteRange& token : token_bytes) {
    token = {bytes.begin + token.begin, bytes.begin + token.end};
    if (token.of(line).starts_with(' ')) ++token.begin;
  }
  ptrdiff_t first = 0;
  do {
    const ptrdiff_t end = first + static_cast<ptrdiff_t>(first_piece_length(
                                      std::span(tokens).subspan(first), limit, tokenizer));
    sentences.push_back(
        {.query = {Tokens(tokens.begin() + first, tokens.begin() + end)},
         .bytes = {first == 0 ? bytes.begin : token_bytes[first].begin,
                   end == std::ssize(tokens) ? bytes.end : token_bytes[end - 1].end},
         .token_bytes = {token_bytes.begin() + first, token_bytes.begin() + end}});
    Sentence& added = sentences.back();
    added.unknown = find_unknown(tokenizer, added.query.source, added.token_bytes, line);
    first = end;
  } while (first < std::ssize(tokens));
}

void number_words(std::string_view line, std::vector<Sentence>& sentences) {
  for (size_t i = 1; i < sentences.size(); ++i) {
    const ByteRange passed{sentences[i - 1].bytes.begin, sentences[i].bytes.begin};
    sentences[i].first_word =
        sentences[i - 1].first_word + static_cast<int>(std::ranges::count(passed.of(line), ' '));
  }
}

// A span goes to the sentence that it starts in.
void add_term(const Span& span, int64_t line, const Tokenizer& target,
              std::vector<Sentence>& sentences) {
  const auto next =
      std::ranges::upper_bound(sentences.begin() + 1, sentences.end(), span.bytes.begin, {},
                               [](const Sentence& one) { return one.bytes.begin; });
  Query& query = std::prev(next)->query;
  const Tokens term = encode_term(target, span.translation);
  if (term.empty())
    refuse("line {}: the model's subwords cannot spell '{}'", line, span.translation);
  if (std::ranges::count(query.terms, term) == 0) query.terms.push_back(term);
  query.continues_word = [&target](Token token) { return target.continues_word(token); };
}

Tokens encode_prefix(const Segment& segment, const Tokenizer& target) {
  if (segment.prefix.empty()) return {};
  Tokens tokens = target.encode(segment.prefix);
  if (std::ranges::count(tokens, target.special_tokens().unk) > 0) {
    refuse("line {}: the model's subwords cannot spell the prefix '{}'", segment.number,
           segment.prefix);
  }
  return tokens;
}

void check_room(const Query& query, int64_t line, int max_length) {
  size_t given = query.prefix.size();
  for (const Tokens& term : query.terms) given += term.size();
  if (std::cmp_greater(given, max_length)) {
    refuse("line {}: its prefix and terms have {} subwords, and the model can write {}", line,
           given, max_length);
  }
}

// A normalised line, as its language tag, which may be empty, and the text after it.
struct TaggedLine : NormalizedText {
  std::string_view tag;
  std::string_view body;

  TaggedLine(const Segment& segment, const Tokenizer& source)
      : NormalizedText(normalize_with_offsets(segment.text, source.invisibles())),
        tag(source.leading_language_tag(text)),
        body(std::string_view(text).substr(tag.size())) {
    if (body.starts_with(' ')) body.remove_prefix(1);
    if (tag.empty() || source.has_piece(tag)) return;
    refuse("line {}: the model has no language {}; it has {}", segment.number, tag,
           fmt::join(source.language_tags() | std::views::take(20), " "));
  }

  ByteRange bytes_of(std::string_view part) const {
    const auto begin = static_cast<size_t>(part.data() - text.data());
    return {begin, begin + part.size()};
  }
};

// Each starts with the language tag, if there is one.
std::vector<Sentence> find_sentences(const TaggedLine& line, std::string_view tag, bool splits,
                                     const Preprocessor& setup) {
  const Tokenizer& source = setup.tokenizers.source();
  const int limit =
      std::min(setup.config.decoding.max_source_tokens, setup.max_length - (tag.empty() ? 0 : 1));
  std::vector<Sentence> sentences;
  for (const std::string_view text :
       splits ? split_sentences(line.body, setup.config.src_lang) : std::vector{line.body}) {
    add_sentence(line.text, line.bytes_of(text), limit, source, sentences);
  }
  number_words(line.text, sentences);
  for (auto& [query, bytes, token_bytes, first_word, before, unknown] : sentences) {
    bytes = line.origin(bytes);
    for (ByteRange& token : token_bytes) token = line.origin(token);
    if (tag.empty()) continue;
    query.source.insert(query.source.begin(), source.token(tag));
    token_bytes.insert(token_bytes.begin(),
                       line.tag.empty() ? ByteRange{} : line.origin(line.bytes_of(line.tag)));
  }
  return sentences;
}

// The segment's own, and the glossary's terms.
std::vector<Span> find_spans(const Segment& segment, const TaggedLine& line,
                             const Glossary* glossary) {
  std::vector<Span> spans = segment.spans;
  if (glossary == nullptr) return spans;
  for (const auto& [bytes, entry] : glossary->find(line.body)) {
    spans.push_back({line.origin(line.bytes_of(bytes.of(line.body))), entry->target});
  }
  return spans;
}

bool is_url_or_address(std::string_view text) {
  constexpr size_t kLongest = 2048;
  if (text.size() > kLongest || text.find(' ') != std::string_view::npos) return false;
  std::string ascii;
  for (const char32_t sign : to_code_points(text)) {
    const char stand_in = joins_word(sign) ? 'a' : '\1';
    ascii += sign < 0x80 ? static_cast<char>(sign) : stand_in;
  }
  static const std::regex form(
      R"([<(]?((([a-z][-+.a-z0-9]*://|www\.|mailto:)[!-~]+(/.*)?)|)"
      R"(([-+.\w%']+@[-\w]+(\.[-\w]+)+|([-\w]+\.)+(com|org|net|edu|gov|io)(/.*)?)[>).,;]*))",
      std::regex::icase);
  return std::regex_match(ascii, form);
}

// As against a model that was trained on digits alone.
bool reads_letters(const Tokenizer& source) {
  return std::ranges::any_of(std::views::iota(0, source.size()), [&](Token token) {
    return !source.piece(token).starts_with('<') && has_letters(source.piece(token));
  });
}

bool is_copied(std::string_view text, const Preprocessor& setup) {
  const bool is_number = setup.config.decoding.copy_numbers && !has_letters(text) &&
                         reads_letters(setup.tokenizers.source());
  return is_number || is_url_or_address(text);
}

// Past the language tag and its space.
size_t start_of_body(const Segment& segment, const TaggedLine& line) {
  if (line.tag.empty()) return 0;
  const size_t end = line.origin(line.bytes_of(line.tag)).end;
  return end + (segment.text[end] == ' ' ? 1 : 0);
}

// Takes out the sentences that are copied, as a list's "1." is, and notes what lies between the
// rest.
SplitSegment with_gaps(std::vector<Sentence> sentences, std::string_view text, size_t start,
                       const Preprocessor& setup) {
  SplitSegment split;
  for (Sentence& sentence : sentences) {
    if (sentence.bytes.begin > start)
      split.rest += only_spaces(ByteRange{start, sentence.bytes.begin}.of(text));
    start = sentence.bytes.end;
    const bool is_free = sentence.query.prefix.empty() && sentence.query.terms.empty();
    if (sentences.size() > 1 && is_free && is_copied(sentence.bytes.of(text), setup)) {
      split.rest += normalize(sentence.bytes.of(text));
      continue;
    }
    sentence.before = std::exchange(split.rest, "");
    split.sentences.push_back(std::move(sentence));
  }
  split.rest += only_spaces(text.substr(start));
  return split;
}

}  // namespace

std::string Preprocessor::tag_for(std::string_view line, int64_t number) const {
  const Tokenizer& source = tokenizers.source();
  if (const std::string_view own = source.leading_language_tag(line); !own.empty())
    return std::string(own);
  // An imported model has no language_pairs, and may do without a tag.
  if (language_tag.empty() && config.tgt_lang.empty() && !config.language_pairs.empty() &&
      !trained_tags(config, tokenizers).empty()) {
    const std::vector<std::string> tags = trained_tags(config, tokenizers);
    refuse(
        "line {}: the model has several target languages. Choose one with --to, or start the line "
        "with its tag: {}",
        number, fmt::join(tags | std::views::take(20), " "));
  }
  return language_tag;
}

SplitSegment Preprocessor::split(const Segment& segment, int count) const {
  const TaggedLine line(segment, tokenizers.source());
  const size_t start = start_of_body(segment, line);
  const std::vector<Span> spans = find_spans(segment, line, glossary.get());
  const bool is_free = segment.prefix.empty() && spans.empty();
  if (!has_words(line.body) || (is_free && is_copied(line.body, *this)))
    return {{}, line.body.empty() ? "" : segment.text.substr(start)};
  // There is no telling how many sentences a prefix stands for.
  const bool splits = config.decoding.split_sentences && segment.prefix.empty();
  std::vector<Sentence> sentences =
      find_sentences(line, tag_for(line.text, segment.number), splits, *this);
  sentences.front().query.prefix = encode_prefix(segment, tokenizers.target());
  for (const Span& span : spans) {
    add_term(span, segment.number, tokenizers.target(), sentences);
  }
  const bool guesses_capitals = !letters_without_capitals(tokenizers.target(), config).empty();
  uint64_t stream = static_cast<uint64_t>(segment.number) << 24;
  for (Sentence& sentence : sentences) {
    if (guesses_capitals) {
      sentence.query.may_precede_unknown = [&target = tokenizers.target()](Token token) {
        return may_precede_capital(target, token);
      };
    }
    sentence.query.count = count;
    // A translation that is chosen among samples should not depend on its line's number.
    sentence.query.stream = config.decoding.mbr_samples > 0 ? 0 : stream++;
    check_room(sentence.query, segment.number, max_length);
  }
  return with_gaps(std::move(sentences), segment.text, start, *this);
}

Tokens encode_term(const Tokenizer& tokenizer, const std::string& term) {
  Tokens tokens = tokenizer.encode(term);
  if (tokens.empty() || tokenizer.decode(tokens) != term) return {};
  // A script without spaces needs none before a term.
  if (is_unspaced(to_code_points(term).front()) && tokenizer.decode({tokens.data(), 1}).empty()) {
    tokens.erase(tokens.begin());
  }
  return tokens;
}

}  // namespace tolk
