#include "search/constraints.h"

#include <algorithm>
#include <span>

namespace tolk {
namespace {

// The length of the longest start of `term` that `tokens` end with.
size_t progress(const Tokens& term, std::span<const Token> tokens) {
  size_t length = std::min(term.size(), tokens.size());
  while (!std::ranges::equal(tokens.last(length), std::span(term).first(length))) --length;
  return length;
}

// A term that is whole words of another comes with that one.
std::vector<Tokens> outermost(const Query& query) {
  std::vector<Tokens> terms = query.terms;
  std::ranges::stable_sort(terms, std::greater(), &Tokens::size);
  std::vector<Tokens> kept;
  for (Tokens& term : terms) {
    const auto brings_it = [&](const Tokens& other) {
      for (size_t end = term.size(); end <= other.size(); ++end) {
        const bool ends_word = end == other.size() || !query.continues_word(other[end]);
        if (ends_word && progress(term, std::span(other).first(end)) == term.size()) return true;
      }
      return false;
    };
    if (std::ranges::none_of(kept, brings_it)) kept.push_back(std::move(term));
  }
  return kept;
}

}  // namespace

Constraints::Constraints(const Query& query, const DecodingOptions& options, int longest,
                         SpecialTokens special)
    : special_(special),
      prefix_(query.prefix),
      terms_(outermost(query)),
      continues_word_(query.continues_word),
      may_precede_unknown_(query.may_precede_unknown),
      grammar_(query.grammar),
      source_length_(query.source.size()),
      unknown_tokens_(std::ranges::count(query.source, special.unk)),
      ngram_(options.no_repeat_ngram) {
  for (const Tokens& term : terms_) term_tokens_ += term.size();
  const size_t given = grammar_ ? grammar_->min_length() : prefix_.size() + term_tokens_;
  const size_t scaled = options.scaled_length(query.source.size());
  const size_t limit = options.max_output_tokens > 0
                           ? options.max_output_tokens
                           : std::max(scaled, given) + options.max_extra_tokens;
  max_length_ = std::min<size_t>(std::max({limit, given, size_t{1}}), longest);
  min_length_ = std::min<size_t>(options.min_output_tokens, max_length_);
}

PartialHypothesis Constraints::start() const {
  PartialHypothesis partial;
  partial.coverage.met.resize(terms_.size());
  partial.coverage.missing = term_tokens_;
  return partial;
}

NextTokens Constraints::next(const PartialHypothesis& partial) const {
  const size_t length = partial.tokens.size();
  if (grammar_)
    return {.given = grammar_->continuations(partial.tokens, max_length_), .is_forced = true};
  if (length < prefix_.size()) return {.given = {prefix_[length]}, .is_forced = true};
  if (length == max_length_) return {.given = {special_.eos}, .is_forced = true};
  return {.given = term_continuations(partial), .banned = ngram_repeats(partial)};
}

Tokens Constraints::term_continuations(const PartialHypothesis& partial) const {
  Tokens tokens;
  for (size_t i = 0; i < terms_.size(); ++i) {
    if (partial.coverage.met[i]) continue;
    const Token next = terms_[i].at(
        progress(terms_[i], std::span(partial.tokens).subspan(partial.coverage.since)));
    if (std::ranges::count(tokens, next) == 0) tokens.push_back(next);
  }
  return tokens;
}

Tokens Constraints::ngram_repeats(const PartialHypothesis& partial) const {
  const std::span tokens(partial.tokens);
  Tokens banned;
  for (size_t at = 0; ngram_ > 0 && at + ngram_ <= tokens.size(); ++at) {
    if (std::ranges::equal(tokens.subspan(at, ngram_ - 1), tokens.last(ngram_ - 1))) {
      banned.push_back(tokens[at + ngram_ - 1]);
    }
  }
  return banned;
}

bool Constraints::allows_unknown(const Tokens& tokens) const {
  const auto is_free = [&](size_t at) { return at > 0 && may_precede_unknown_(tokens[at - 1]); };
  int64_t used = 0;
  for (size_t at = 0; at < tokens.size(); ++at)
    used += tokens[at] == special_.unk && !is_free(at) ? 1 : 0;
  return used < unknown_tokens_ || is_free(tokens.size());
}

std::optional<Coverage> Constraints::after(const PartialHypothesis& partial, Token token) const {
  const size_t length = partial.tokens.size();
  if (grammar_) return partial.coverage;
  if (token == special_.bos) return std::nullopt;
  if (token == special_.unk && !allows_unknown(partial.tokens)) return std::nullopt;
  if (token == special_.eos && (length < min_length_ || partial.coverage.missing > 0)) {
    return std::nullopt;
  }
  if (token == special_.eos || terms_.empty()) return partial.coverage;
  Tokens tokens = partial.tokens;
  tokens.push_back(token);
  Coverage coverage = cover(tokens, partial.coverage);
  if (tokens.size() + coverage.missing > max_length_) return std::nullopt;
  return coverage;
}

// Whether a missing term lies inside this one. That one would be met first and reset the progress,
// so this one's does not count yet. Terms are sorted longest first.
bool Constraints::holds_unmet_term(size_t term, const Coverage& coverage) const {
  for (size_t i = term + 1; i < terms_.size(); ++i) {
    if (!coverage.met[i] && !std::ranges::search(terms_[term], terms_[i]).empty()) return true;
  }
  return false;
}

// `coverage` is that before the last token.
Coverage Constraints::cover(const Tokens& tokens, Coverage coverage) const {
  if (const auto last = std::exchange(coverage.just_met, {});
      last && continues_word_(tokens.back())) {
    coverage.met[last->first] = false;
    coverage.since = last->second;
  }
  const auto recent = std::span(tokens).subspan(coverage.since);
  size_t begun = 0;
  coverage.missing = 0;
  for (size_t i = 0; i < terms_.size(); ++i) {
    if (coverage.met[i]) continue;
    const size_t done = progress(terms_[i], recent);
    if (done == terms_[i].size()) {
      coverage.met[i] = true;
      coverage.just_met = {i, std::exchange(coverage.since, tokens.size())};
    } else {
      coverage.missing += terms_[i].size();
      if (done > begun && !holds_unmet_term(i, coverage)) begun = done;
    }
  }
  if (!coverage.just_met) coverage.missing -= begun;
  return coverage;
}

}  // namespace tolk
