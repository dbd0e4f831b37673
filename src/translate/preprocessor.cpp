#include "translate/preprocessor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "store/model_folder.h"
#include "text/casing.h"
#include "text/protected_text.h"
#include "text/punctuation.h"
#include "text/sentences.h"
#include "text/trees.h"
#include "text/unicode.h"
#include "translate/capitals.h"
#include "translate/masking.h"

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

// One sentence, in pieces of at most `limit` tokens.
std::vector<Sentence> tokenize(const NormalizedText& sentence, size_t limit,
                               const Tokenizer& tokenizer) {
  const std::string_view text = sentence.text;
  auto [tokens, token_bytes] = encode_folding_punctuation(tokenizer, text);
  for (ByteRange& token : token_bytes) {
    if (token.of(text).starts_with(' ')) ++token.begin;
  }
  std::vector<Sentence> pieces;
  ptrdiff_t first = 0;
  do {
    const ptrdiff_t end = first + static_cast<ptrdiff_t>(first_piece_length(
                                      std::span(tokens).subspan(first), limit, tokenizer));
    Sentence piece{.query = {Tokens(tokens.begin() + first, tokens.begin() + end)},
                   .bytes = sentence.origin(
                       {first == 0 ? 0 : token_bytes[first].begin,
                        end == std::ssize(tokens) ? text.size() : token_bytes[end - 1].end}),
                   .token_bytes = {token_bytes.begin() + first, token_bytes.begin() + end}};
    piece.unknown = find_unknown(tokenizer, piece.query.source, piece.token_bytes, text);
    for (UnknownText& unknown : piece.unknown) unknown.bytes = sentence.origin(unknown.bytes);
    for (ByteRange& token : piece.token_bytes) token = sentence.origin(token);
    // All of a stand-in's tokens have the same bytes.
    if (!pieces.empty()) piece.bytes.begin = std::max(piece.bytes.begin, pieces.back().bytes.end);
    piece.bytes.end = std::max(piece.bytes.end, piece.bytes.begin);
    pieces.push_back(std::move(piece));
    first = end;
  } while (first < std::ssize(tokens));
  return pieces;
}

// The one that these bytes start in.
Sentence& piece_with(ByteRange bytes, std::vector<Sentence>& pieces) {
  return *std::ranges::upper_bound(pieces.begin(), pieces.end() - 1, bytes.begin, {},
                                   [](const Sentence& one) { return one.bytes.end; });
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

// As against a model that was trained on digits alone.
bool reads_letters(const Tokenizer& source) {
  return std::ranges::any_of(std::views::iota(0, source.size()), [&](Token token) {
    return !source.piece(token).starts_with('<') && has_letters(source.piece(token));
  });
}

bool is_one_link(const std::string& text) {
  if (text.find(' ') != std::string::npos) return false;
  const MarkedText marked{text, find_protected(text)};
  return marked.tags.size() == 1 && is_url_or_address(marked.tags[0].bytes.of(text)) &&
         !has_words(marked.running_text());
}

// As a list's "1." is.
bool is_copied(const std::string& text, const Preprocessor& setup) {
  const bool is_number = setup.config.decoding.copy_numbers && !has_letters(text) &&
                         reads_letters(setup.tokenizers.source());
  return is_number || is_one_link(text);
}

// The sentence in `part` of the masked line, in pieces. None if it is copied.
std::vector<Sentence> read_sentence(const MaskedText& masked, ByteRange part,
                                    const Segment& segment, size_t limit,
                                    const Preprocessor& setup) {
  const Tokenizer& source = setup.tokenizers.source();
  const std::string text = masked.without_markers(part);
  const auto terms = setup.glossary ? setup.glossary->find(text) : std::vector<Glossary::Match>();
  const bool is_free = segment.prefix.empty() && terms.empty();
  const bool is_kept = setup.brackets.empty()
                           ? !has_words(text) || (is_free && is_copied(text, setup))
                           : is_blank(text);
  if (is_kept) return {};
  const auto in_line = [&](ByteRange bytes) {
    return ByteRange{part.begin + bytes.begin, part.begin + bytes.end};
  };

  std::vector<Edit> edits;
  if (setup.config.decoding.protect && segment.prefix.empty())
    edits = truecase(text, source, setup.config.src_lang);
  const bool is_in_capitals = !edits.empty();
  for (Edit& edit : edits) edit.bytes = in_line(edit.bytes);
  std::vector<StandIn> stand_ins = masked.choose_stand_ins(part, *setup.probe, edits);
  std::vector<Sentence> pieces = tokenize(apply_edits(masked.line(), part, edits), limit, source);
  for (Sentence& piece : pieces) piece.is_in_capitals = is_in_capitals;
  for (StandIn& stand_in : stand_ins)
    piece_with(stand_in.bytes, pieces).stand_ins.push_back(std::move(stand_in));
  for (const auto& [bytes, entry, is_inflected] : terms) {
    const ByteRange origin = masked.line().origin(in_line(bytes));
    piece_with(origin, pieces)
        .terms.push_back(
            {origin, entry->target, is_inflected || setup.config.decoding.inflect_terms});
  }
  return pieces;
}

std::vector<ByteRange> find_sentences(const MaskedText& masked, ByteRange body,
                                      const std::string& language) {
  const std::string_view line = masked.line().text;
  std::vector<ByteRange> sentences;
  for (const ByteRange paragraph : masked.paragraphs(body)) {
    for (const std::string_view text : split_sentences(paragraph.of(line), language)) {
      const auto begin = static_cast<size_t>(text.data() - line.data());
      // As in *.%s
      const bool is_joined = !sentences.empty() && sentences.back().end == begin &&
                             line[begin - 1] == '.' &&
                             masked.without_markers({begin, begin + text.size()}).starts_with(' ');
      if (!is_joined) sentences.push_back({begin, begin});
      sentences.back().end = begin + text.size();
    }
  }
  return sentences;
}

std::shared_ptr<const Grammar> trees_over(const Tokens& source, const Segment& segment,
                                          const Preprocessor& setup) {
  if (!segment.prefix.empty()) refuse("line {}: a parser takes no prefix", segment.number);
  const Tokenizer& target = setup.tokenizers.target();
  std::vector<Tokens> words;
  for (const std::string& leaf : leaves_of(setup.tokenizers.source().decode(source)))
    words.push_back(target.encode_normalized(leaf));
  if (words.empty()) return nullptr;
  auto grammar = make_tree_grammar(setup.brackets, words, target.special_tokens().eos);
  if (std::cmp_greater(grammar->min_length(), setup.max_length)) {
    refuse("line {}: its tree has at least {} subwords, and the model can write {}", segment.number,
           grammar->min_length(), setup.max_length);
  }
  return grammar;
}

void complete_queries(std::vector<Sentence>& sentences, const Segment& segment, int count,
                      const Preprocessor& setup) {
  const Tokenizer& target = setup.tokenizers.target();
  const Tokens& prefix = sentences.front().query.prefix = encode_prefix(segment, target);
  if (std::ssize(prefix) > setup.max_length) {
    refuse("line {}: its prefix has {} subwords, and the model can write {}", segment.number,
           prefix.size(), setup.max_length);
  }
  const bool guesses_capitals = !letters_without_capitals(target, setup.config).empty();
  uint64_t stream = static_cast<uint64_t>(segment.number) << 24;
  for (Sentence& sentence : sentences) {
    if (guesses_capitals) {
      sentence.query.may_precede_unknown = [&target](Token token) {
        return may_precede_capital(target, token);
      };
    }
    if (!setup.brackets.empty())
      sentence.query.grammar = trees_over(sentence.query.source, segment, setup);
    sentence.query.count = count;
    // A translation that is chosen among samples should not depend on its line's number.
    sentence.query.stream = setup.config.decoding.mbr_samples > 0 ? 0 : stream++;
  }
}

}  // namespace

std::string Preprocessor::tag_for(std::string_view line, int64_t number) const {
  const Tokenizer& source = tokenizers.source();
  if (const std::string_view own = source.leading_language_tag(line); !own.empty())
    return std::string(own);
  // An imported model has no language_pairs, and may do without a tag.
  if (!language_tag.empty() || !config.tgt_lang.empty() || config.language_pairs.empty())
    return language_tag;
  if (const std::vector<std::string> tags = trained_tags(config, tokenizers); !tags.empty()) {
    refuse(
        "line {}: the model has several target languages. Choose one with --to, or start the line "
        "with its tag: {}",
        number, fmt::join(tags | std::views::take(20), " "));
  }
  return language_tag;
}

SplitSegment Preprocessor::split(const Segment& segment, int count) const {
  const Tokenizer& source = tokenizers.source();
  SplitSegment split{{segment.text, segment.tags}};
  if (config.decoding.protect) split.source = protect(split.source, segment.prefix);
  const MaskedText masked(split.source, source.invisibles());
  const NormalizedText& line = masked.line();
  const std::string_view own_tag = source.leading_language_tag(line.text);
  ByteRange body{own_tag.size(), line.text.size()};
  if (!own_tag.empty()) {
    if (!source.has_piece(own_tag)) {
      refuse("line {}: the model has no language {}; it has {}", segment.number, own_tag,
             fmt::join(source.language_tags() | std::views::take(20), " "));
    }
    split.start = line.origin({0, own_tag.size()}).end;
    if (segment.text[split.start] == ' ') ++split.start;
    if (line.text[body.begin] == ' ') ++body.begin;
  }
  if (body.empty() && split.source.tags.empty()) return {};

  // There is no telling how many sentences a prefix stands for.
  const bool splits = config.decoding.split_sentences && segment.prefix.empty();
  const bool has_tags = !source.language_tags().empty();
  // A tree needs room for its brackets too.
  const int room = brackets.empty() ? max_length - (has_tags ? 1 : 0) : max_length / 2;
  const int limit = std::min(config.decoding.max_source_tokens, room);
  for (const ByteRange part :
       splits ? find_sentences(masked, body, config.src_lang) : std::vector{body})
    std::ranges::move(read_sentence(masked, part, segment, limit, *this),
                      std::back_inserter(split.sentences));
  if (split.sentences.empty()) return split;

  const std::string tag = own_tag.empty() && !segment.language_tag.empty()
                              ? segment.language_tag
                              : tag_for(line.text, segment.number);
  for (Sentence& sentence : split.sentences) {
    if (tag.empty()) break;
    sentence.query.source.insert(sentence.query.source.begin(), source.token(tag));
    sentence.token_bytes.insert(sentence.token_bytes.begin(), ByteRange());
  }
  share_out_tags(split, segment.number);
  complete_queries(split.sentences, segment, count, *this);
  return split;
}

}  // namespace tolk
