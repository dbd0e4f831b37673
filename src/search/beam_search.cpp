// Section 6.1 of the paper.
#include <algorithm>
#include <cmath>

#include "search/search.h"

namespace tolk {
namespace {

class BeamSearch final : public Search {
 public:
  BeamSearch(Constraints constraints, int count, const DecodingOptions& options)
      : Search(std::move(constraints)),
        count_(count),
        beam_(std::max(options.beam, count)),
        alpha_(options.length_penalty),
        max_length_penalty_(length_penalty(constraints_.max_length() + 1, alpha_)),
        source_length_penalty_(length_penalty(constraints_.source_length() + 1, alpha_)) {}

  // There is a beam for each number of term tokens that are still missing (Hokamp and Liu 2017), or
  // the likelier hypotheses without the terms would crowd out those with them.
  void advance(const StepScores& scores, std::vector<int>& parents) override {
    std::vector<int> taken(constraints_.term_tokens() + 1);
    std::vector<PartialHypothesis> next;
    for (const auto& [beam, token, log_prob] : candidates(scores)) {
      const PartialHypothesis& partial = live_[beam];
      std::optional<Coverage> coverage = constraints_.after(partial, token);
      if (!coverage || taken[coverage->missing]++ >= beam_) continue;
      const Tokens& tokens = partial.tokens;
      const bool is_given = tokens.size() < constraints_.prefix_length() ||
                            coverage->missing < partial.coverage.missing;
      const double given = partial.given_log_prob + (is_given ? log_prob - partial.log_prob : 0);
      // Going on can only lower a log-probability, and at best gets the largest length penalty.
      if (score(log_prob, given, max_length_penalty_) <= score_to_beat()) continue;
      if (token == constraints_.special_tokens().eos) {
        finish({tokens, score(log_prob, given, length_penalty(tokens.size() + 1, alpha_))});
        continue;
      }
      PartialHypothesis& longer = next.emplace_back(Tokens(tokens.size() + 1, token), log_prob,
                                                    std::move(*coverage), given);
      std::ranges::copy(tokens, longer.tokens.begin());
      parents.push_back(rows_[beam].index);
    }
    live_ = std::move(next);
  }

  std::vector<Hypothesis> results() const override { return best_; }

 private:
  struct Candidate {
    int beam;
    Token token;
    double log_prob;
  };

  int top_count() const override {
    constexpr int kBannedSpecialTokens = 3;  // UNK, BOS and an early EOS
    size_t banned = 0;
    for (const Row& row : rows_) banned = std::max(banned, row.next.banned.size());
    return beam_ + kBannedSpecialTokens + static_cast<int>(banned);
  }

  // Likeliest first.
  std::vector<Candidate> candidates(const StepScores& scores) const {
    const int64_t ranks = std::min<int64_t>(scores.top_count(), top_count());
    std::vector<Candidate> all;
    all.reserve(live_.size() * ranks);
    for (int beam = 0; beam < std::ssize(live_); ++beam) {
      const Row& row = rows_[beam];
      const auto& [given, banned, is_forced] = row.next;
      const auto add = [&](ScoredToken next) {
        if (std::isfinite(next.log_prob))
          all.push_back({beam, next.token, live_[beam].log_prob + next.log_prob});
      };
      for (const Token token : given) add(row.scored(token, scores));
      for (int64_t rank = 0; rank < ranks && !is_forced; ++rank) {
        const ScoredToken next = scores.top(row.index, rank);
        if (std::ranges::count(given, next.token) + std::ranges::count(banned, next.token) == 0)
          add(next);
      }
    }
    std::ranges::stable_sort(all, std::greater(), &Candidate::log_prob);
    return all;
  }

  // The prefix and the terms are normalised by the source's length. By the hypothesis's own, a
  // longer one would win by diluting the cost of an unlikely term.
  double score(double log_prob, double given, double penalty) const {
    return ((log_prob - given) / penalty) + (given / source_length_penalty_);
  }

  double score_to_beat() const { return best_.size() < count_ ? -HUGE_VAL : best_.back().score; }

  void finish(Hypothesis hypothesis) {
    const auto place =
        std::ranges::upper_bound(best_, hypothesis.score, std::greater(), &Hypothesis::score);
    best_.insert(place, std::move(hypothesis));
    if (best_.size() > count_) best_.pop_back();
  }

  size_t count_;
  int beam_;
  double alpha_;
  double max_length_penalty_;
  double source_length_penalty_;
  std::vector<Hypothesis> best_;
};

}  // namespace

std::unique_ptr<Search> make_beam_search(Constraints constraints, int count,
                                         const DecodingOptions& options) {
  return std::make_unique<BeamSearch>(std::move(constraints), count, options);
}

}  // namespace tolk
