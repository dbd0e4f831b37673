// Section 6.1 of the paper.
#include <algorithm>
#include <cmath>

#include "search/search.h"

namespace tolk {
namespace {

class BeamSearch final : public Search {
 public:
  BeamSearch(Constraints constraints, int count, const DecodingOptions& options)
      : constraints_(std::move(constraints)),
        count_(count),
        beam_(std::max(options.beam, count)),
        alpha_(options.length_penalty),
        max_length_penalty_(length_penalty(constraints_.max_length() + 1, alpha_)),
        source_length_penalty_(length_penalty(constraints_.source_length() + 1, alpha_)) {
    live_ = {constraints_.start()};
  }

  int tokens_to_rank() const override {
    constexpr int kBannedSpecialTokens = 3;  // the start, unknown and an early end
    size_t repeats = 0;
    for (const PartialHypothesis& partial : live_) {
      repeats = std::max(repeats, constraints_.repeats(partial).size());
    }
    return beam_ + kBannedSpecialTokens + static_cast<int>(repeats);
  }

  // There is a beam for each number of term tokens that are still missing (Hokamp and Liu 2017), or
  // the likelier hypotheses without the terms would crowd out those with them.
  void advance(StepScores& scores, int first_row, std::vector<int>& parents) override {
    std::vector<int> taken(constraints_.start().coverage.missing + 1);
    std::vector<PartialHypothesis> next;
    for (const auto& [beam, token, log_prob] : candidates(scores, first_row)) {
      const PartialHypothesis& partial = live_[beam];
      std::optional<Coverage> coverage = constraints_.after(partial, token);
      if (!coverage || taken[coverage->missing]++ >= beam_) continue;
      const Tokens& tokens = partial.tokens;
      const bool is_given = tokens.size() < constraints_.prefix_length() ||
                            coverage->missing < partial.coverage.missing;
      const double given = partial.given_log_prob + (is_given ? log_prob - partial.log_prob : 0);
      // Going on can only lower a log-probability, and at best earns the longest length's divisor.
      if (score(log_prob, given, max_length_penalty_) <= score_to_beat()) continue;
      if (token == constraints_.eos()) {
        finish({tokens, score(log_prob, given, length_penalty(tokens.size() + 1, alpha_))});
        continue;
      }
      PartialHypothesis& longer = next.emplace_back(Tokens(tokens.size() + 1, token), log_prob,
                                                    std::move(*coverage), given);
      std::ranges::copy(tokens, longer.tokens.begin());
      parents.push_back(first_row + beam);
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

  // Likeliest first.
  std::vector<Candidate> candidates(StepScores& scores, int first_row) const {
    const int64_t ranks = std::min<int64_t>(scores.ranked(), tokens_to_rank());
    std::vector<Candidate> all;
    all.reserve(live_.size() * ranks);
    for (int beam = 0; beam < std::ssize(live_); ++beam) {
      const PartialHypothesis& partial = live_[beam];
      const int row = first_row + beam;
      const auto add = [&](Token token, double log_prob) {
        if (std::isfinite(log_prob)) all.push_back({beam, token, partial.log_prob + log_prob});
      };
      if (const auto forced = constraints_.forced(partial)) {
        add(*forced, scores.log_prob(row, *forced));
        continue;
      }
      const Tokens wanted = constraints_.wanted(partial);
      const Tokens repeats = constraints_.repeats(partial);
      for (const Token token : wanted) add(token, scores.log_prob(row, token));
      for (int64_t rank = 0; rank < ranks; ++rank) {
        const Token token = scores.token_at(row, rank);
        if (std::ranges::count(wanted, token) + std::ranges::count(repeats, token) == 0) {
          add(token, scores.log_prob_at(row, rank));
        }
      }
    }
    std::ranges::stable_sort(all, std::greater(), &Candidate::log_prob);
    return all;
  }

  // What is given has a fixed divisor. Otherwise, padding would pay by making an unlikely term
  // cheap.
  double score(double log_prob, double given, double divisor) const {
    return ((log_prob - given) / divisor) + (given / source_length_penalty_);
  }

  double score_to_beat() const { return best_.size() < count_ ? -HUGE_VAL : best_.back().score; }

  void finish(Hypothesis hypothesis) {
    const auto place =
        std::ranges::upper_bound(best_, hypothesis.score, std::greater(), &Hypothesis::score);
    best_.insert(place, std::move(hypothesis));
    if (best_.size() > count_) best_.pop_back();
  }

  Constraints constraints_;
  size_t count_;
  int beam_;
  double alpha_;
  double max_length_penalty_;
  double source_length_penalty_;
  std::vector<Hypothesis> best_;
};

}  // namespace

double length_penalty(size_t length, double alpha) {
  return std::pow((5.0 + static_cast<double>(length)) / 6, alpha);
}

std::unique_ptr<Search> make_beam_search(Constraints constraints, int count,
                                         const DecodingOptions& options) {
  return std::make_unique<BeamSearch>(std::move(constraints), count, options);
}

}  // namespace tolk
