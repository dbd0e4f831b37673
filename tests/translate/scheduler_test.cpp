#include "translate/scheduler.h"

#include <ATen/Parallel.h>

#include <catch2/generators/catch_generators.hpp>
#include <future>

#include "search/searching.h"

namespace tolk::test {
namespace {

constexpr DecodingOptions kShortOutput{.max_extra_tokens = 3, .batch_size = 5};

std::vector<Query> some_queries(int count, int first) {
  std::vector<Query> queries;
  for (int i = first; i < first + count; ++i)
    queries.push_back({Tokens(1 + (i * 7 % 13), 3 + (i % 9))});
  return queries;
}

std::vector<Tokens> best_of(Scheduler& scheduler, const std::vector<Query>& queries) {
  std::vector<const Query*> pointers;
  pointers.reserve(queries.size());
  for (const Query& query : queries) pointers.push_back(&query);
  std::vector<Tokens> best;
  for (const SearchResult& result : scheduler.search(pointers))
    best.push_back(result.hypotheses.front().tokens);
  return best;
}

}  // namespace

TEST_CASE("each caller gets its own sentences' results in their order, whoever does the work") {
  at::set_num_threads(GENERATE(1, 2));
  const Ensemble model = random_model(12, 1);
  Scheduler scheduler(model, kShortOutput, {.threads = GENERATE(0, 2)});
  const std::array calls{some_queries(0, 0), some_queries(1, 5), some_queries(30, 7),
                         some_queries(9, 2)};
  std::vector<std::future<std::vector<Tokens>>> answers;
  answers.reserve(calls.size());
  for (const auto& queries : calls) {
    answers.push_back(std::async(std::launch::async, [&] { return best_of(scheduler, queries); }));
  }
  for (size_t i = 0; i < calls.size(); ++i) {
    std::vector<Tokens> alone;
    for (const Query& query : calls[i])
      alone.push_back(search_one(model, query, kShortOutput).front().tokens);
    CHECK(answers[i].get() == alone);
  }
}

TEST_CASE("a failure reaches its caller, and neither it nor a refusal keeps any capacity") {
  const int workers = GENERATE(0, 1);
  Scheduler scheduler(random_model(12, 1), kShortOutput, {.threads = workers, .capacity = 8});
  std::vector<Query> queries = some_queries(8, 0);
  queries[3].source = {12};  // outside the vocabulary
  CHECK_THROWS_AS(best_of(scheduler, queries), c10::Error);
  if (workers > 0) CHECK_THROWS_AS(best_of(scheduler, some_queries(9, 0)), QueueFull);
  CHECK(best_of(scheduler, some_queries(8, 0)).size() == 8);
}

TEST_CASE(
    "a short call does not wait for a long one, whose work is dropped when its caller leaves") {
  const DecodingOptions slow{.min_output_tokens = 30, .max_output_tokens = 30, .batch_size = 4};
  Scheduler scheduler(random_model(12, 1), slow, {.threads = 1, .capacity = 200'001});
  const Query query{{3, 4}};
  const std::vector<const Query*> many(200'000, &query);  // far more than the test has time for
  const auto answer_another_and_leave = [&] {
    CHECK(best_of(scheduler, {query}).front().size() == 30);
    throw std::range_error("left");
  };
  CHECK_THROWS_AS(scheduler.search(many, answer_another_and_leave), std::range_error);
  CHECK(best_of(scheduler, some_queries(9, 0)).size() == 9);
}

}  // namespace tolk::test
