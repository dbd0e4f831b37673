#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>

#include "model/packing.h"
#include "search/searching.h"

namespace tolk::test {
namespace {

SearchResult search_rule(RuleScorer& scorer, const DecodingOptions& options) {
  return search_with(scorer, {{{kA, kA}}}, options).front();
}

Tokens best_by_rule(RuleScorer& scorer, const DecodingOptions& options) {
  return search_rule(scorer, options).hypotheses.front().tokens;
}

// [length + 1, vocabulary], from full passes with no cache.
Tensor log_probs_along(const Ensemble& ensemble, const Tokens& source, const Tokens& target) {
  Tensor sum = at::zeros({});
  for (const auto& model : ensemble.models) {
    sum = sum + model->logits(teacher_force(*model, {source}, {target}, Mode::inference, nullptr))
                    .softmax(1);
  }
  return (sum / std::ssize(ensemble.models)).log();
}

// Best first.
std::vector<Hypothesis> all_translations(const Ensemble& model, const Tokens& source,
                                         size_t max_length, double alpha) {
  std::vector<Hypothesis> all;
  std::vector<Tokens> pending{{3}, {4}, {5}};
  while (!pending.empty()) {
    const Tokens target = pending.back();
    pending.pop_back();
    const Tensor labels = pack_with_eos(*model.models.front(), {target}).tokens.unsqueeze(1);
    all.push_back(
        {target, log_probs_along(model, source, target).gather(1, labels).sum().item<double>() /
                     std::pow((6.0 + static_cast<double>(target.size())) / 6, alpha)});
    for (Token token = 3; token <= 5 && target.size() < max_length; ++token) {
      pending.emplace_back(target).push_back(token);
    }
  }
  std::ranges::sort(all, std::greater(), &Hypothesis::score);
  return all;
}

}  // namespace

TEST_CASE("a wide beam finds the best and the n best of exhaustive search, with an ensemble too") {
  Ensemble model = random_model(6, GENERATE(range(1, 4)));
  if (GENERATE(false, true)) model.models.push_back(random_model(6, 9).models.front());
  const double alpha = GENERATE(0.0, 0.6, 3.0);
  const Tokens source{3, 4};
  const auto all = all_translations(model, source, 4, alpha);
  for (const int count : {1, 7}) {
    const auto found = search_one(model, {.source = source, .count = count},
                                  {.beam = 200, .length_penalty = alpha, .max_extra_tokens = 2});
    REQUIRE(std::ssize(found) == count);
    for (int i = 0; i < count; ++i) {
      CHECK(found[i].tokens == all[i].tokens);
      CHECK(std::abs(found[i].score - all[i].score) < 1e-4);
    }
  }
}

TEST_CASE("a beam of one is greedy search, and so is sampling at a low temperature") {
  const Ensemble model = random_model(6, GENERATE(range(1, 9)));
  const Tokens source{3, 4, 5};
  Tokens greedy;
  while (greedy.size() < source.size() + 8) {
    const Token first = greedy.empty() ? kEos + 1 : kEos;
    const Token next =
        first + log_probs_along(model, source, greedy)[-1].slice(0, first).argmax().item<int>();
    if (next == kEos) break;
    greedy.push_back(next);
  }
  CHECK(search_one(model, {source}, {.beam = 1, .max_extra_tokens = 8}).front().tokens == greedy);
  CHECK(search_one(model, {source}, {.max_extra_tokens = 8, .temperature = 1e-6}).front().tokens ==
        greedy);
}

TEST_CASE("the special tokens may have any ids") {
  const Vocabularies usual{9, 9};
  const Vocabularies moved{9, 9, {.unk = 4, .bos = 5, .eos = 6}};  // as is every token, by 4
  const auto search_in = [](const Vocabularies& vocabularies, int shift, const Tokens& source) {
    const WeightSource noisy = noisy_weights(3);
    const WeightSource shifted = [&](const ParameterSpec& spec) {
      return std::get<Tensor>(noisy(spec)).roll(spec.role == Role::embedding ? shift : 0, 0);
    };
    const Ensemble model{{std::make_shared<const Transformer>(odd_model(), vocabularies, shifted)}};
    return search_one(model, {source}, {.max_extra_tokens = 6}).front();
  };
  Hypothesis expected = search_in(usual, 0, {3, 7});
  for (Token& token : expected.tokens) token = (token + 4) % 9;
  const Hypothesis found = search_in(moved, 4, {7, 2});
  CHECK(found.tokens == expected.tokens);
  CHECK(std::abs(found.score - expected.score) < 1e-4);
}

TEST_CASE("samples follow the tempered probabilities, and their seed") {
  RuleScorer scorer([](const Tokens& past) {
    return past.empty() ? std::array{0.0F, 0.8F, 0.2F} : std::array{1.0F, 0.0F, 0.0F};
  });
  const auto draw = [&](double temperature, int seed) {
    Tokens firsts;
    const auto found = search_with(scorer, {{.source = {kA}, .count = 4000}},
                                   {.temperature = temperature, .seed = seed});
    for (const Hypothesis& sample : found.front().hypotheses) firsts.push_back(sample.tokens.at(0));
    return firsts;
  };
  // Four deviations.
  CHECK(std::abs(std::ranges::count(draw(1, 1), kA) - 3200) < 100);
  CHECK(std::abs(std::ranges::count(draw(2, 1), kA) - 2667) < 120);
  CHECK(draw(1, 1) == draw(1, 1));
  CHECK(draw(1, 1) != draw(1, 2));
}

TEST_CASE("a sentence gets the same result alone and in any batch") {
  Ensemble model = random_model(12, 1);
  if (GENERATE(false, true)) {
    model.shortlist = [](const Tokens& source) {
      return source.size() % 2 == 0 ? Tokens{source[0], 11} : Tokens{3, 4, 5, 6, 7, 8};
    };
  }
  std::vector<Query> queries(64);
  for (int i = 0; i < 64; ++i)
    queries[i] = {.source = Tokens(1 + (i * 7 % 13), 3 + (i % 9)),
                  .stream = static_cast<uint64_t>(i)};
  const DecodingOptions options{.length_penalty = 2,
                                .max_extra_tokens = 4,
                                .temperature = GENERATE(0.0, 1.0),
                                .batch_size = GENERATE(5, 64)};
  EnsembleScorer scorer(model);
  const auto together = search_with(scorer, queries, options);
  for (size_t i = 0; i < queries.size(); ++i) {
    const Hypothesis alone = search_one(model, queries[i], options).front();
    CHECK(together[i].hypotheses.front().tokens == alone.tokens);
    CHECK(std::abs(together[i].hypotheses.front().score - alone.score) < 1e-4);
  }
}

TEST_CASE("a shortlist is the same as a model that rules all other tokens out") {
  const Tokens allowed{kEos, 4, 5, 7, 10};
  ModelOptions options = odd_model();
  options.output_bias = true;
  const auto model_with = [&](float bias_of_others) {
    const WeightSource noisy = noisy_weights(3);
    const WeightSource biased = [&](const ParameterSpec& spec) {
      Tensor values = std::get<Tensor>(noisy(spec));
      for (Token token = 0; spec.name == "output_bias" && token < 12; ++token) {
        if (std::ranges::count(allowed, token) == 0) values[token] += bias_of_others;
      }
      return values;
    };
    return Ensemble{{std::make_shared<const Transformer>(
        options, Vocabularies{12, 12}, biased,
        ops::BackendOptions{.storage = ops::Storage::packed})}};
  };
  Ensemble shortlisted = model_with(0);
  shortlisted.shortlist = [](const Tokens& /*source*/) { return Tokens{7, 4, 7}; };
  const Query query{.source = {3, 9, 6}, .prefix = {10}, .terms = {{5}}, .count = 3};
  const DecodingOptions search{
      .max_extra_tokens = 4, .no_repeat_ngram = 2, .temperature = GENERATE(0.0, 1.0)};
  const auto expected = search_one(model_with(-1000), query, search);
  const auto actual = search_one(shortlisted, query, search);
  REQUIRE(actual.size() == 3);
  for (size_t i = 0; i < actual.size(); ++i) {
    CHECK(actual[i].tokens == expected[i].tokens);
    CHECK(std::abs(actual[i].score - expected[i].score) < 1e-4);
  }
}

TEST_CASE("a longer hypothesis wins after the top beam has ended") {
  // "A" scores ln 0.6 / (7/6) = -0.44, and twelve Bs score ln 0.4 / 3 = -0.31.
  RuleScorer scorer([](const Tokens& past) -> std::array<float, 3> {
    if (past.empty()) return {0, 0.6, 0.4};
    if (past.front() == kA || past.size() == 12) return {1, 0, 0};
    return {0, 0, 1};
  });
  CHECK(best_by_rule(scorer, {.beam = 2, .length_penalty = 1}) == Tokens(12, kB));
  const SearchResult plain = search_rule(scorer, {.beam = 2, .length_penalty = 0});
  CHECK(plain.hypotheses.front().tokens == Tokens{kA});
  CHECK(plain.steps == 2);  // with no penalty, no live beam could win
}

TEST_CASE("a translation is never empty or endless, and has no special tokens in it") {
  const int beam = GENERATE(1, 4);
  RuleScorer ends_at_once([](const Tokens&) { return std::array{0.99F, 0.009F, 0.001F}; });
  CHECK(best_by_rule(ends_at_once, {.beam = beam}) == Tokens{kA});
  CHECK(best_by_rule(ends_at_once, {.beam = beam, .min_output_tokens = 3}) == Tokens(3, kA));

  RuleScorer loops([](const Tokens&) { return std::array{0.0F, 0.0F, 1.0F}; });
  CHECK(best_by_rule(loops, {.beam = beam, .max_extra_tokens = 7}) == Tokens(9, kB));
  CHECK(
      best_by_rule(loops, {.beam = beam, .max_extra_tokens = 7, .max_length_ratio = 2.5}).size() ==
      12);
  CHECK(best_by_rule(loops, {.beam = beam, .max_output_tokens = 5}) == Tokens(5, kB));
  CHECK(best_by_rule(loops, {.beam = beam, .max_extra_tokens = 999}).size() == 100);

  RuleScorer likes_bos([](const Tokens&) { return std::array{0.02F, 0.01F, 0.0F}; });
  CHECK(best_by_rule(likes_bos, {.beam = beam}) == Tokens{kA});
}

TEST_CASE(
    "a wide beam keeps what plain beam search keeps, though it asks for few tokens at first") {
  constexpr int kVocabulary = 300;
  constexpr int kBeam = 200;
  const Ensemble model = random_model(kVocabulary, GENERATE(1, 2));
  const Tokens source{3, 4};
  std::vector<Hypothesis> live{{}};
  for (int length = 0; length < 3; ++length) {
    std::vector<Hypothesis> next;
    for (const Hypothesis& one : live) {
      const Tensor row = log_probs_along(model, source, one.tokens)[-1].contiguous();
      for (Token token = length < 2 ? kEos + 1 : kEos;
           token < (length < 2 ? kVocabulary : kEos + 1); ++token) {
        next.push_back({one.tokens, one.score + row.const_data_ptr<float>()[token]});
        if (token != kEos) next.back().tokens.push_back(token);
      }
    }
    std::ranges::partial_sort(next, next.begin() + kBeam, std::greater(), &Hypothesis::score);
    live.assign(next.begin(), next.begin() + kBeam);
  }
  const auto found =
      search_one(model, {.source = source, .count = kBeam},
                 {.length_penalty = 0, .min_output_tokens = 2, .max_output_tokens = 2});
  REQUIRE(found.size() == kBeam);
  for (int i = 0; i < kBeam; ++i) CHECK(std::abs(found[i].score - live[i].score) < 1e-3);
}

TEST_CASE("a batch takes no more sentences than its memory holds, but always one") {
  const Ensemble model = random_model(12, 1);
  EnsembleScorer scorer(model);
  const DecodingOptions options{.max_output_tokens = 10, .batch_size = 100'000};
  const auto filled = [&](double bytes) {
    SearchBatch batch(scorer, options, bytes);
    while (batch.has_room()) batch.add({{3, 4}}, {});
    return batch.size();
  };
  CHECK(filled(1) == 1);
  CHECK(filled(50 * scorer.bytes_for(options.beam, 2, 10)) == 50);
}

}  // namespace tolk::test
