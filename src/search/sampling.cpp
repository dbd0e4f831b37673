#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "search/search.h"

namespace tolk {
namespace {

class Sampling final : public Search {
 public:
  Sampling(Constraints constraints, int count, const DecodingOptions& options, uint64_t stream)
      : Search(std::move(constraints)),
        temperature_(options.sampling_temperature()),
        alpha_(options.length_penalty),
        random_(Random(options.seed).fork(stream)),
        samples_(count),
        unfinished_(count),
        is_in_term_(count) {
    std::iota(unfinished_.begin(), unfinished_.end(), 0);
  }

  void advance(const StepScores& scores, std::vector<int>& parents) override {
    if (!std::ranges::all_of(rows_, [&](const Row& row) {
          return std::isfinite(scores.top(row.index, 0).log_prob);
        })) {
      samples_.clear();
      live_.clear();
      return;
    }
    std::vector<PartialHypothesis> next;
    std::vector<int> unfinished;
    for (int i = 0; i < std::ssize(unfinished_); ++i) {
      const int beam = beam_of(i);
      PartialHypothesis partial = live_[beam];
      const auto [token, log_prob] = choose(partial, rows_[beam], scores, unfinished_[i]);
      partial.log_prob += log_prob;
      if (token == eos()) {
        samples_[unfinished_[i]] = {
            partial.tokens, partial.log_prob / length_penalty(partial.tokens.size() + 1, alpha_)};
        continue;
      }
      partial.coverage = constraints_.after(partial, token).value();
      partial.tokens.push_back(token);
      next.push_back(std::move(partial));
      unfinished.push_back(unfinished_[i]);
      parents.push_back(rows_[beam].index);
    }
    live_ = std::move(next);
    unfinished_ = std::move(unfinished);
  }

  std::vector<Hypothesis> results() const override { return samples_; }

 private:
  Token eos() const { return constraints_.special_tokens().eos; }
  int top_count() const override { return 1; }

  int beam_of(int index) const { return live_.front().tokens.empty() ? 0 : index; }  // one at first
  bool goes_on_with_term(const PartialHypothesis& partial, int sample) const {
    return is_in_term_[sample] && !partial.coverage.just_met;
  }

  // Those that advance() will make, unless it has to draw again.
  void add_draws(StepRequest& request) const override {
    Random random = random_;
    for (int i = 0; i < std::ssize(unfinished_); ++i) {
      const Row& row = rows_[beam_of(i)];
      if (row.next.is_forced || goes_on_with_term(live_[beam_of(i)], unfinished_[i])) continue;
      request.draws.push_back({row.index, row.next.banned, temperature_, uniform(random)});
    }
  }

  // EOS comes last among the given tokens, for when all others are banned.
  NextTokens next_tokens(const PartialHypothesis& partial) const override {
    NextTokens next = constraints_.next(partial);
    if (!next.is_forced) next.given.push_back(eos());
    return next;
  }

  // A token that may not come gives way to the whole of a missing term, and else to another draw.
  ScoredToken choose(const PartialHypothesis& partial, const Row& row, const StepScores& scores,
                     int sample) {
    if (row.next.is_forced) return draw_from_given(row, scores);
    const auto towards_term = [&] { return row.scored(nearest_term_token(partial, row), scores); };
    if (goes_on_with_term(partial, sample)) return towards_term();
    is_in_term_[sample] = false;
    Tokens banned = row.next.banned;
    while (const auto drawn = scores.sample({row.index, banned, temperature_, uniform(random_)})) {
      if (constraints_.after(partial, drawn->token)) return *drawn;
      if (partial.coverage.missing > 0) {
        is_in_term_[sample] = true;
        return towards_term();
      }
      banned.push_back(drawn->token);
    }
    return row.scored(eos(), scores);
  }

  // The Gumbel-max trick: the likeliest, after noise on each score.
  ScoredToken draw_from_given(const Row& row, const StepScores& scores) {
    const Tokens& given = row.next.given;
    if (given.size() == 1) return row.scored(given.front(), scores);
    std::vector<double> noisy;
    noisy.reserve(given.size());
    for (const Token token : given) {
      noisy.push_back((row.scored(token, scores).log_prob / temperature_) -
                      std::log(-std::log(uniform(random_))));
    }
    return row.scored(given[std::ranges::max_element(noisy) - noisy.begin()], scores);
  }

  Token nearest_term_token(const PartialHypothesis& partial, const Row& row) const {
    return std::ranges::min(row.next.given, {}, [&](Token token) {
      const auto coverage = constraints_.after(partial, token);
      return coverage ? coverage->missing : std::numeric_limits<size_t>::max();
    });
  }

  static double uniform(Random& random) {
    return std::ldexp(static_cast<double>(random.next() >> 12), -52);
  }

  double temperature_;
  double alpha_;
  Random random_;
  std::vector<Hypothesis> samples_;
  std::vector<int> unfinished_;   // for each live row, which sample it is
  std::vector<bool> is_in_term_;  // for each sample: it is being made to write one
};

}  // namespace

std::unique_ptr<Search> make_sampling(Constraints constraints, int count,
                                      const DecodingOptions& options, uint64_t stream) {
  return std::make_unique<Sampling>(std::move(constraints), count, options, stream);
}

}  // namespace tolk
