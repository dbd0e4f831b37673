// Section 6.1 of the paper.
#include <algorithm>
#include <cmath>

#include "search/search.h"

namespace tolk {
namespace {

constexpr int kPlacesAtFirst = 16;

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

  // Enough of a row's best tokens to fill `places` of the beam.
  int ranks_for(int places) const {
    constexpr int kBannedSpecialTokens = 3;  // UNK, BOS and an early EOS
    size_t banned = 0;
    for (const Row& row : rows_) banned = std::max(banned, row.next.banned.size());
    return places + kBannedSpecialTokens + static_cast<int>(banned);
  }

  // Few rows of a wide beam fill many of its places. Asking all for that would take quadratic time.
  bool asks_again() const { return beam_ > kPlacesAtFirst && constraints_.term_tokens() == 0; }
  int top_count() const override { return ranks_for(asks_again() ? kPlacesAtFirst : beam_); }

  // From `ranks` of the row's best, where `best(rank)` gives each.
  void add_candidates(int beam, const StepScores& scores, int64_t ranks, const auto& best,
                      std::vector<Candidate>& all) const {
    const Row& row = rows_[beam];
    const NextTokens& allowed = row.next;
    const auto add = [&](ScoredToken next) {
      if (std::isfinite(next.log_prob))
        all.push_back({beam, next.token, live_[beam].log_prob + next.log_prob});
    };
    for (const Token token : allowed.given) add(row.scored(token, scores));
    for (int64_t rank = 0; rank < ranks && !allowed.is_forced; ++rank) {
      const ScoredToken next = best(rank);
      if (std::ranges::count(allowed.given, next.token) +
              std::ranges::count(allowed.banned, next.token) ==
          0)
        add(next);
    }
  }

  // No candidate below this log-probability gets a place.
  double least_for_a_place(const std::vector<Candidate>& all) const {
    std::vector<double> certain;
    for (const Candidate& one : all) {
      if (!constraints_.special_tokens().contains(one.token)) certain.push_back(one.log_prob);
    }
    if (std::ssize(certain) < beam_) return -HUGE_VAL;
    std::ranges::nth_element(certain, certain.begin() + beam_ - 1, std::greater());
    return certain[beam_ - 1];
  }

  // Asks for more tokens of the rows whose last one would still get a place.
  void complete(const StepScores& scores, int64_t ranks, std::vector<Candidate>& all) const {
    std::vector<double> last(live_.size());
    for (size_t beam = 0; beam < last.size(); ++beam) {
      last[beam] = rows_[beam].next.is_forced
                       ? -HUGE_VAL
                       : live_[beam].log_prob + scores.top(rows_[beam].index, ranks - 1).log_prob;
    }
    for (const int64_t most = ranks_for(beam_);;) {
      const double least = least_for_a_place(all);
      const auto may_have_more = [&](int beam) {
        return std::isfinite(last[beam]) && last[beam] >= least;
      };
      std::erase_if(all, [&](const Candidate& one) {
        return one.log_prob < least || (ranks < most && may_have_more(one.beam));
      });
      if (ranks >= most) return;
      ranks = std::min(8 * ranks, most);
      for (int beam = 0; beam < std::ssize(live_); ++beam) {
        if (!may_have_more(beam)) continue;
        const std::vector<ScoredToken> best = scores.more_top(rows_[beam].index, ranks);
        add_candidates(
            beam, scores, std::ssize(best), [&](int64_t rank) { return best[rank]; }, all);
        last[beam] = live_[beam].log_prob + best.back().log_prob;
      }
    }
  }

  // Likeliest first.
  std::vector<Candidate> candidates(const StepScores& scores) const {
    const int64_t ranks = std::min<int64_t>(scores.top_count(), top_count());
    std::vector<Candidate> all;
    all.reserve(live_.size() * ranks);
    for (int beam = 0; beam < std::ssize(live_); ++beam) {
      add_candidates(
          beam, scores, ranks, [&](int64_t rank) { return scores.top(rows_[beam].index, rank); },
          all);
    }
    if (asks_again()) complete(scores, ranks, all);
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
