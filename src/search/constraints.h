#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "config/options.h"
#include "search/grammar.h"

namespace tolk {

// One sentence to translate.
struct Query {
  Tokens source;
  Tokens prefix{};              // the translation starts with this
  std::vector<Tokens> terms{};  // and has each of these
  // A term does not count if a token follows it for which this is true.
  std::function<bool(Token)> continues_word = [](Token) { return false; };
  // Elsewhere, a translation may have only as many UNKs as its source.
  std::function<bool(Token)> may_precede_unknown = [](Token) { return false; };
  std::shared_ptr<const Grammar> grammar{};  // if there is one, it is the only constraint
  int count = 1;                             // translations wanted
  uint64_t stream = 0;                       // of random numbers
};

// How far a translation has got with the terms.
struct Coverage {
  std::vector<bool> met;
  size_t missing = 0;  // tokens still needed
  size_t since = 0;    // the end of the last term
  // If the last token ended a term: which, and `since` before it.
  std::optional<std::pair<size_t, size_t>> just_met;
};

// The start of a translation.
struct PartialHypothesis {
  Tokens tokens;
  double log_prob = 0;
  Coverage coverage;
  double given_log_prob = 0;  // the part of log_prob that is the prefix's and the terms'
};

struct NextTokens {
  Tokens given{};   // the prefix's, the grammar's, or those that bring a term nearer, banned or not
  Tokens banned{};  // those that would repeat an n-gram
  bool is_forced = false;  // the given ones are the only choices
};

// Which tokens may come next. Whatever obeys them can still be completed within the length limit.
class Constraints {
 public:
  // `longest` is the model's own limit, which the prefix, terms or grammar must fit in.
  Constraints(const Query& query, const DecodingOptions& options, int longest,
              SpecialTokens special);

  const SpecialTokens& special_tokens() const { return special_; }
  size_t term_tokens() const { return term_tokens_; }
  size_t max_length() const { return max_length_; }
  size_t min_length() const { return min_length_; }
  size_t source_length() const { return source_length_; }
  size_t prefix_length() const { return prefix_.size(); }
  PartialHypothesis start() const;

  NextTokens next(const PartialHypothesis& partial) const;
  // Nothing if `token` may not follow, for a reason that next() does not tell.
  std::optional<Coverage> after(const PartialHypothesis& partial, Token token) const;

 private:
  Tokens term_continuations(const PartialHypothesis& partial) const;
  Tokens ngram_repeats(const PartialHypothesis& partial) const;
  bool allows_unknown(const Tokens& tokens) const;
  bool holds_unmet_term(size_t term, const Coverage& coverage) const;
  Coverage cover(const Tokens& tokens, Coverage coverage) const;

  SpecialTokens special_;
  Tokens prefix_;
  std::vector<Tokens> terms_;
  std::function<bool(Token)> continues_word_;
  std::function<bool(Token)> may_precede_unknown_;
  std::shared_ptr<const Grammar> grammar_;
  size_t source_length_;
  int64_t unknown_tokens_;  // of the source
  size_t term_tokens_ = 0;
  size_t min_length_;
  size_t max_length_;
  size_t ngram_;
};

}  // namespace tolk
