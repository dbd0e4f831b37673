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
      : constraints_(std::move(constraints)),
        temperature_(options.temperature),
        alpha_(options.length_penalty),
        random_(Random(options.seed).fork(stream)),
        samples_(count),
        unfinished_(count),
        is_in_term_(count) {
    live_ = {constraints_.start()};
    std::iota(unfinished_.begin(), unfinished_.end(), 0);
  }

  int tokens_to_rank() const override { return 1; }

  void advance(StepScores& scores, int first_row, std::vector<int>& parents) override {
    std::vector<PartialHypothesis> next;
    std::vector<int> unfinished;
    for (int i = 0; i < std::ssize(unfinished_); ++i) {
      const int beam = live_.front().tokens.empty() ? 0 : i;  // all start from one row
      PartialHypothesis partial = live_[beam];
      const int row = first_row + beam;
      if (!std::isfinite(scores.log_prob_at(row, 0))) {
        samples_.clear();
        live_.clear();
        parents.resize(parents.size() - next.size());
        return;
      }
      const Token token = choose(partial, scores.logits(row), unfinished_[i]);
      partial.log_prob += scores.log_prob(row, token);
      if (token == constraints_.eos()) {
        samples_[unfinished_[i]] = {
            partial.tokens, partial.log_prob / length_penalty(partial.tokens.size() + 1, alpha_)};
        continue;
      }
      partial.coverage = constraints_.after(partial, token).value();
      partial.tokens.push_back(token);
      next.push_back(std::move(partial));
      unfinished.push_back(unfinished_[i]);
      parents.push_back(row);
    }
    live_ = std::move(next);
    unfinished_ = std::move(unfinished);
  }

  std::vector<Hypothesis> results() const override { return samples_; }

 private:
  // A token that may not come gives way to the whole of a missing term, and else to another draw.
  Token choose(const PartialHypothesis& partial, std::span<const float> all_logits, int sample) {
    if (const auto forced = constraints_.forced(partial)) return *forced;
    if (is_in_term_[sample] && !partial.coverage.just_met) return towards_term(partial);
    is_in_term_[sample] = false;
    std::vector<float> logits(all_logits.begin(), all_logits.end());
    for (const Token token : constraints_.repeats(partial)) logits[token] = -INFINITY;
    while (std::ranges::max(logits) > -INFINITY) {
      const Token token = draw(logits);
      if (constraints_.after(partial, token)) return token;
      if (partial.coverage.missing > 0) {
        is_in_term_[sample] = true;
        return towards_term(partial);
      }
      logits[token] = -INFINITY;
    }
    return constraints_.eos();
  }

  Token towards_term(const PartialHypothesis& partial) const {
    return std::ranges::min(constraints_.wanted(partial), {}, [&](Token token) {
      const auto coverage = constraints_.after(partial, token);
      return coverage ? coverage->missing : std::numeric_limits<size_t>::max();
    });
  }

  Token draw(const std::vector<float>& logits) {
    const float top = std::ranges::max(logits);
    std::vector<double> totals(logits.size());
    std::transform_inclusive_scan(
        logits.begin(), logits.end(), totals.begin(), std::plus(),
        [&](float logit) { return std::exp((logit - top) / temperature_); });
    const double share = std::ldexp(static_cast<double>(random_.next() >> 12), -52);
    return static_cast<Token>(std::ranges::upper_bound(totals, share * totals.back()) -
                              totals.begin());
  }

  Constraints constraints_;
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
