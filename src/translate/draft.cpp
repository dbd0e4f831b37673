#include "translate/draft.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "text/glossary.h"
#include "text/sentence_piece.h"

namespace tolk {
namespace {

// Where each token starts in the text. Decoding may have changed a few bytes, as NFC does.
std::vector<size_t> find_tokens(std::string_view text, const Tokenizer& tokenizer,
                                const SpelledTokens& target) {
  constexpr size_t kReach = 8;
  std::vector<size_t> starts;
  auto unknown = target.unknown.begin();
  size_t at = 0;
  for (const Token token : target.tokens) {
    std::string piece = replace_all(tokenizer.piece(token), kMetaspace, "");
    if (token == tokenizer.special_tokens().unk && unknown != target.unknown.end())
      piece = unknown++->text;
    if (piece.size() == 6 && piece.starts_with("<0x"))
      piece = {static_cast<char>(std::strtol(&piece[3], nullptr, 16))};
    const size_t found = text.substr(at, piece.size() + kReach).find(piece);
    starts.push_back(found == std::string_view::npos ? at : at + found);
    if (found != std::string_view::npos) at += found + piece.size();
  }
  return starts;
}

bool has_word(const Subword& subword) { return subword.tag || has_words(subword.text); }

}  // namespace

Draft::Draft(const Sentence& sentence, const Tokenizer& tokenizer, const SpelledTokens& target,
             const SoftAlignment& alignment)
    : sentence_(sentence) {
  const std::string text = decode_with(tokenizer, target.tokens, target.unknown);
  const std::vector<size_t> starts = find_tokens(text, tokenizer, target);
  size_t at = 0;
  size_t token = 0;
  char32_t last = 0;
  for (const char32_t sign : to_code_points(text)) {
    std::string bytes;
    append_utf8(bytes, sign);
    const size_t last_token = token;
    while (token + 1 < starts.size() && starts[token + 1] <= at) ++token;
    at += bytes.size();
    const char32_t before = std::exchange(last, sign);
    if (sign == ' ') continue;
    const bool joins = joins_word(before) && joins_word(sign);
    if ((joins && token == last_token) || (before > ' ' && is_combining_mark(sign))) {
      subwords.back().text += bytes;
      continue;
    }
    const bool is_given = token < sentence.query.prefix.size();
    subwords.push_back({.text = bytes,
                        .follows_space = before == ' ',
                        .continues_word = joins || (token == last_token && is_unspaced(before) &&
                                                    is_unspaced(sign)),
                        .shares = alignment[token],
                        .is_fixed = is_given});
    if (is_given) prefix_ = subwords.size();
  }
}

std::vector<IndexRange> Draft::words() const {
  std::vector<IndexRange> all;
  for (size_t i = 0; i < subwords.size(); ++i) {
    if (all.empty() || !subwords[i].continues_word) all.push_back({i, i});
    ++all.back().end;
  }
  return all;
}

float Draft::share(IndexRange part, IndexRange tokens) const {
  float sum = 0;
  for (size_t i = part.begin; i < part.end; ++i) {
    const std::vector<float>& shares = subwords[i].shares;
    for (size_t token = tokens.begin; token < std::min(tokens.end, shares.size()); ++token)
      sum += shares[token];
  }
  return sum / static_cast<float>(part.end - part.begin);
}

std::vector<IndexRange> Draft::find(std::string_view phrase, bool may_be_inflected) const {
  std::string text;
  std::vector<size_t> starts;
  for (const Subword& subword : subwords) {
    if (subword.follows_space) text += ' ';
    starts.push_back(text.size());
    text += subword.tag ? kObjectReplacement : subword.text;
  }
  std::vector<IndexRange> found;
  const auto index_at = [&](size_t offset) -> size_t {
    return std::ranges::lower_bound(starts, offset) - starts.begin();
  };
  for (const ByteRange bytes : find_term(text, phrase, may_be_inflected)) {
    const IndexRange part{index_at(bytes.begin), index_at(bytes.end)};
    if (!part.empty()) found.push_back(part);
  }
  return found;
}

IndexRange Draft::translation_of(ByteRange bytes) const {
  constexpr float kClearShare = 0.4;
  const IndexRange tokens = sentence_.tokens_in(bytes);
  const std::vector<IndexRange> all = words();
  std::vector<float> scores;
  for (const IndexRange word : all) {
    const Subword& first = subwords[word.begin];
    const float score = share(word, tokens) - kClearShare;
    scores.push_back(first.is_fixed    ? -INFINITY
                     : has_word(first) ? score
                                       : std::min(score, -0.01F));
  }
  const IndexRange run = best_run(scores);
  if (run.empty() || !has_word(subwords[all[run.begin].begin]) ||
      scores[run.begin] < -kClearShare / 2)
    return {};
  return {all[run.begin].begin, all[run.end - 1].end};
}

void Draft::replace(IndexRange part, std::vector<Subword> others) {
  const auto first = subwords.begin() + static_cast<ptrdiff_t>(part.begin);
  const auto last = subwords.begin() + static_cast<ptrdiff_t>(part.end);
  if (!others.empty()) others.front().follows_space = first->follows_space;
  if (last != subwords.end()) last->continues_word = false;
  subwords.insert(subwords.erase(first, last), others.begin(), others.end());
  keep_words_apart({part.begin, part.begin + others.size()});
}

void Draft::keep_words_apart(IndexRange added) {
  for (const size_t at : {added.begin, added.end}) {
    if (at > 0 && at < subwords.size() && parts_words(subwords[at - 1].text, subwords[at].text))
      subwords[at].follows_space = true;
  }
}

size_t Draft::place_beside(ByteRange bytes, bool goes_after) const {
  const IndexRange own = sentence_.tokens_in(bytes);
  const size_t first = sentence_.tokens_in(sentence_.bytes).begin;
  // Those without shares were inserted earlier.
  const auto past_insertions = [&](size_t at) {
    while (at < subwords.size() && subwords[at].shares.empty()) ++at;
    return at;
  };
  if (own.begin <= first) return past_insertions(0);
  if (own.end >= sentence_.token_bytes.size()) return subwords.size();
  const size_t neighbour =
      goes_after ? own.begin - 1 : own.end + (sentence_.token_bytes[own.end].empty() ? 1 : 0);
  const std::vector<IndexRange> all = words();
  if (all.empty()) return 0;
  const IndexRange best = std::ranges::max(
      all, {}, [&](IndexRange word) { return share(word, {neighbour, neighbour + 1}); });
  return goes_after ? past_insertions(best.end) : best.begin;
}

void Draft::insert(ByteRange bytes, std::string_view source, std::vector<Subword> others) {
  const std::string_view before = source.substr(0, bytes.begin);
  const std::string_view after = source.substr(bytes.end);
  const bool is_spaced = before.ends_with(' ');
  const bool leads = is_spaced && !after.empty() && (bytes.empty() || !after.starts_with(' '));
  size_t at = 0;
  if (!has_words(after.substr(0, sentence_.bytes.end - std::min(bytes.end, sentence_.bytes.end)))) {
    // Before the closing punctuation, wherever the last word has gone.
    at = subwords.size();
    while (bytes.end < sentence_.bytes.end && at > 0 && !has_word(subwords[at - 1])) --at;
  } else {
    at = place_beside(bytes, !leads);
  }
  at = std::max(at, prefix_);
  others.front().follows_space = is_spaced && !bytes.empty();
  if (at < subwords.size()) {
    Subword& next = subwords[at];
    next.continues_word = false;
    if (leads && has_word(next))
      others.front().follows_space = std::exchange(next.follows_space, false);
    if (!bytes.empty() && (!next.follows_space && has_word(next)) && after.starts_with(' '))
      next.follows_space = true;
  }
  subwords.insert(subwords.begin() + static_cast<ptrdiff_t>(at), others.begin(), others.end());
  keep_words_apart({at, at + others.size()});
}

Subword Draft::copy_of(ByteRange bytes, std::string text) const {
  Subword copy{.text = std::move(text),
               .shares = std::vector<float>(sentence_.token_bytes.size()),
               .is_fixed = true};
  const IndexRange tokens = sentence_.tokens_in(bytes);
  for (size_t i = tokens.begin; i < tokens.end; ++i)
    copy.shares[i] = 1 / static_cast<float>(tokens.end - tokens.begin);
  return copy;
}

IndexRange best_run(std::span<const float> scores) {
  IndexRange best;
  float best_sum = -INFINITY;
  float sum = 0;
  for (size_t begin = 0, i = 0; i < scores.size(); ++i) {
    if (sum <= 0) {
      begin = i;
      sum = 0;
    }
    sum += scores[i];
    if (sum <= best_sum) continue;
    best = {begin, i + 1};
    best_sum = sum;
  }
  return best;
}

}  // namespace tolk
