#pragma once

#include "search/ensemble.h"
#include "search/search_batch.h"
#include "support/tensors.h"

namespace tolk::test {

constexpr Token kEos = SpecialTokens().eos;
constexpr Token kA = 3;
constexpr Token kB = 4;

// A model given as a rule from the output so far to the probabilities of EOS, A and B.
class RuleScorer final : public Scorer {
 public:
  using Rule = std::function<std::array<float, 3>(const Tokens&)>;

  explicit RuleScorer(Rule rule) : rule_(std::move(rule)) {}

  StepScores step(const StepRequest& request) override {
    const Tokens& latest = request.latest;
    rows_.resize(rows_.size() + request.joining.size());
    std::vector<float> probabilities;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (latest[row] != special_tokens().bos) rows_[row].push_back(latest[row]);
      const auto [end, a, b] = rule_(rows_[row]);
      probabilities.insert(probabilities.end(), {0, 1 - end - a - b, end, a, b});
    }
    return {*backend_, at::tensor(probabilities).clamp_min(1e-20).log().view({-1, 5}), request};
  }

  void select(std::span<const int> parents) override {
    const std::vector<Tokens> before = std::exchange(rows_, {});
    for (const int parent : parents) rows_.push_back(before[parent]);
  }

  SpecialTokens special_tokens() const override { return {}; }
  int max_length() const override { return 100; }

 private:
  ops::SharedBackend backend_ = ops::make_backend({});
  Rule rule_;
  std::vector<Tokens> rows_;
};

inline std::vector<SearchResult> search_with(Scorer& scorer, const std::vector<Query>& queries,
                                             const DecodingOptions& options) {
  std::vector<SearchResult> found(queries.size());
  SearchBatch batch(scorer, options);
  for (size_t next = 0; next < queries.size() || batch.size() > 0; batch.step()) {
    for (; next < queries.size() && batch.has_room(); ++next) {
      batch.add(queries[next], [&found, next](SearchResult one) { found[next] = std::move(one); });
    }
  }
  return found;
}

inline std::vector<Hypothesis> search_one(const Ensemble& model, const Query& query,
                                          const DecodingOptions& options) {
  EnsembleScorer scorer(model);
  return search_with(scorer, {query}, options).front().hypotheses;
}

inline Ensemble random_model(int vocabulary, int seed) {
  return {{std::make_shared<const Transformer>(
      odd_model(), Vocabularies{vocabulary, vocabulary}, noisy_weights(seed),
      ops::BackendOptions{.storage = ops::Storage::packed})}};
}

}  // namespace tolk::test
