#include "decode/beam_search.h"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>

#include "decode/model_scorer.h"
#include "decode/packing.h"
#include "support/tensors.h"

namespace tolk::test {
namespace {

constexpr Token kEnd = Tokenizer::kEnd;
constexpr Token kA = 3;
constexpr Token kB = 4;

// A model given as a rule from the output so far to the probabilities of the end, A and B.
class RuleScorer final : public Scorer {
 public:
  using Rule = std::function<std::array<float, 3>(const Tokens&)>;

  explicit RuleScorer(Rule rule) : rule_(std::move(rule)) {}

  Tensor step(std::span<const Tokens> joining, const Tokens& latest) override {
    ++steps;
    rows_.resize(rows_.size() + joining.size());
    std::vector<float> probabilities;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (latest[row] != Tokenizer::kStart) rows_[row].push_back(latest[row]);
      const auto [end, a, b] = rule_(rows_[row]);
      probabilities.insert(probabilities.end(), {0, 1 - end - a - b, end, a, b});
    }
    return at::tensor(probabilities).clamp_min(1e-20).log().view({-1, 5});
  }

  void select(std::span<const int> parents) override {
    const std::vector<Tokens> before = std::exchange(rows_, {});
    for (const int parent : parents) rows_.push_back(before[parent]);
  }

  int max_length() const override { return 100; }

  int steps = 0;

 private:
  Rule rule_;
  std::vector<Tokens> rows_;
};

Tokens search_one(RuleScorer& scorer, const DecodingOptions& options) {
  return beam_search(scorer, std::vector<Tokens>{{kA, kA}}, options).front().tokens;
}

// [length + 1, vocabulary], from a full pass with no cache.
Tensor log_probs_along(const Transformer& model, const Tokens& source, const Tokens& target) {
  const Encoded encoded = model.encode(pack({source}, Mark::end, at::kCPU), Mode::inference);
  return model.logits(model.decode(pack({target}, Mark::start, at::kCPU), encoded, Mode::inference))
      .log_softmax(1);
}

Hypothesis exhaustive_search(const Transformer& model, const Tokens& source, size_t max_length,
                             double alpha) {
  Hypothesis best{.tokens = {}, .score = -1e30};
  std::vector<Tokens> pending{{3}, {4}, {5}};
  while (!pending.empty()) {
    const Tokens target = pending.back();
    pending.pop_back();
    const Tensor labels = pack({target}, Mark::end, at::kCPU).tokens.unsqueeze(1);
    const double score =
        log_probs_along(model, source, target).gather(1, labels).sum().item<double>() /
        std::pow((6.0 + static_cast<double>(target.size())) / 6, alpha);
    if (score > best.score) best = {target, score};
    for (Token token = 3; token <= 5 && target.size() < max_length; ++token) {
      pending.emplace_back(target).push_back(token);
    }
  }
  return best;
}

std::vector<Hypothesis> search(const Transformer& model, const std::vector<Tokens>& sources,
                               const DecodingOptions& options) {
  ModelScorer scorer(model);
  return beam_search(scorer, sources, options);
}

}  // namespace

TEST_CASE("a wide beam equals exhaustive search") {
  const Transformer model(odd_model(), {6, 6}, noisy_weights(GENERATE(range(1, 5))));
  const double alpha = GENERATE(0.0, 0.6, 3.0);
  const std::vector<Tokens> sources{{3, 4}, {5}};
  const auto found =
      search(model, sources, {.beam = 200, .length_penalty = alpha, .max_extra_tokens = 2});
  for (size_t i = 0; i < sources.size(); ++i) {
    const Hypothesis best = exhaustive_search(model, sources[i], sources[i].size() + 2, alpha);
    CHECK(found[i].tokens == best.tokens);
    CHECK(std::abs(found[i].score - best.score) < 1e-4);
  }
}

TEST_CASE("a beam of one is greedy search") {
  const Transformer model(odd_model(), {6, 6}, noisy_weights(GENERATE(range(1, 9))));
  const Tokens source{3, 4, 5};
  Tokens greedy;
  while (greedy.size() < source.size() + 8) {
    const Token first = greedy.empty() ? kEnd + 1 : kEnd;
    const Token next =
        first + log_probs_along(model, source, greedy)[-1].slice(0, first).argmax().item<int>();
    if (next == kEnd) break;
    greedy.push_back(next);
  }
  CHECK(search(model, {source}, {.beam = 1, .max_extra_tokens = 8}).front().tokens == greedy);
}

TEST_CASE("D4: a sentence gets the same result alone and in any batch") {
  const Transformer model(odd_model(), {12, 12}, noisy_weights(1));
  std::vector<Tokens> sources;
  sources.reserve(64);
  for (int i = 0; i < 64; ++i) sources.emplace_back(1 + (i * 7 % 13), 3 + (i % 9));
  const DecodingOptions options{
      .length_penalty = 2, .max_extra_tokens = 4, .batch_size = GENERATE(5, 64)};
  const auto together = search(model, sources, options);
  for (size_t i = 0; i < sources.size(); ++i) {
    const Hypothesis alone = search(model, {sources[i]}, options).front();
    CHECK(together[i].tokens == alone.tokens);
    CHECK(std::abs(together[i].score - alone.score) < 1e-4);
  }
}

TEST_CASE("D5: a longer hypothesis wins after the top beam has ended") {
  // "A" scores ln 0.6 / (7/6) = -0.44, and twelve Bs score ln 0.4 / 3 = -0.31.
  RuleScorer scorer([](const Tokens& past) -> std::array<float, 3> {
    if (past.empty()) return {0, 0.6, 0.4};
    if (past.front() == kA || past.size() == 12) return {1, 0, 0};
    return {0, 0, 1};
  });
  CHECK(search_one(scorer, {.beam = 2, .length_penalty = 1}) == Tokens(12, kB));
  scorer.steps = 0;
  CHECK(search_one(scorer, {.beam = 2, .length_penalty = 0}) == Tokens{kA});
  CHECK(scorer.steps == 2);  // with no penalty, no live beam could win
}

TEST_CASE("D6: a translation is never empty or endless, and has no marks in it") {
  const int beam = GENERATE(1, 4);
  RuleScorer ends_at_once([](const Tokens&) { return std::array{0.99F, 0.009F, 0.001F}; });
  CHECK(search_one(ends_at_once, {.beam = beam}) == Tokens{kA});

  RuleScorer loops([](const Tokens&) { return std::array{0.0F, 0.0F, 1.0F}; });
  CHECK(search_one(loops, {.beam = beam, .max_extra_tokens = 7}) == Tokens(9, kB));
  CHECK(search_one(loops, {.beam = beam, .max_extra_tokens = 999}).size() == 100);

  RuleScorer likes_the_start_mark([](const Tokens&) { return std::array{0.02F, 0.01F, 0.0F}; });
  CHECK(search_one(likes_the_start_mark, {.beam = beam}) == Tokens{kA});
}

}  // namespace tolk::test
