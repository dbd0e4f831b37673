#include "train/parallel/thread_groups.h"

#include <ATen/Parallel.h>

#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "base/random.h"
#include "support/tensors.h"
#include "train/updater.h"

namespace tolk::test {
namespace {

struct Batch {
  std::vector<Tokens> sentences;
  std::vector<Example> examples;

  explicit Batch(size_t size) : sentences(2 * size) {
    Random random(1);
    for (Tokens& sentence : sentences) {
      sentence.resize(1 + random.below(20));
      for (Token& token : sentence) token = 3 + static_cast<Token>(random.below(9));
    }
    for (size_t i = 0; i < size; ++i)
      examples.push_back({sentences[2 * i], sentences[(2 * i) + 1]});
  }
};

Updater updater_on(int threads, const TrainingOptions& options) {
  at::set_num_threads(threads);
  ModelOptions model = odd_model();
  model.word_dropout = 0.2;
  model.d_ff = 1500;  // for several buckets
  return {{model, {12, 12}, noisy_weights(1)}, options};
}

}  // namespace

TEST_CASE("an operation in a thread group has that group's threads") {
  at::set_num_threads(5);
  ThreadGroups groups(2);
  std::vector<std::set<std::thread::id>> seen(2);
  std::mutex mutex;
  groups.run([&](int group) {
    at::ones({1 << 20}).sum();
    at::parallel_for(0, 100, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
      const std::scoped_lock lock(mutex);
      seen[group].insert(std::this_thread::get_id());
    });
  });
  CHECK(seen[0].size() == 2);
  CHECK(seen[1].size() == 3);
  CHECK(at::get_num_threads() == 5);
}

TEST_CASE("groups are placed on whole cache domains, evenly") {
  const std::vector<std::vector<int>> domains{{0, 1, 4, 5}, {2, 3, 6, 7}};
  CHECK(cpus_for_threads(domains, 0, 2, 4) == domains[0]);
  CHECK(cpus_for_threads(domains, 2, 3, 4) == domains[1]);
  CHECK(cpus_for_threads(domains, 1, 2, 3).size() == 8);
}

TEST_CASE("a batch is divided by its size, the model's width and the threads") {
  const auto plan = [](const TrainingOptions& options, int d_model, Workers workers) {
    const Passes passes = plan_passes(options, d_model, workers);
    return std::pair(passes.groups, passes.tokens);
  };
  CHECK(plan({.batch_tokens = 2048}, 128, {.threads = 2}) == std::pair(2, 512));
  CHECK(plan({.batch_tokens = 2048}, 512, {.threads = 2}) == std::pair(1, 1024));
  CHECK(plan({.batch_tokens = 2048}, 128, {.threads = 64}) == std::pair(4, 512));
  CHECK(plan({.batch_tokens = 2048}, 128, {.threads = 4, .ranks = 4}) == std::pair(1, 512));
  CHECK(plan({}, 512, {.threads = 64}) == std::pair(32, 782));
  CHECK(plan({.micro_batch_tokens = 1024}, 128, {.threads = 64}) == std::pair(2, 512));
  CHECK(plan({}, 512, {.on_cpu = false, .threads = 64}) == std::pair(1, 25'000));
}

TEST_CASE("however a batch is divided, it gets the same dropout and the same update") {
  const Batch batch(GENERATE(1, 40));
  TrainingOptions options{
      .micro_batch_tokens = 10'000,
      .r_drop = GENERATE(0.0, 2.0),
      .optimizer = OptimizerKind::muon,
      .adam_epsilon = 0.01,  // or a gradient of mere rounding would be a full step
      .moving_average = 0.5};
  Updater whole = updater_on(1, options);
  options.thread_groups = GENERATE(2, 3);
  options.micro_batch_tokens = 200;
  Updater divided = updater_on(3, options);
  Updater again = updater_on(3, options);
  for (const int step : {1, 2}) {
    const BatchResult expected = whole.update(batch.examples, step, 0.01);
    const BatchResult actual = divided.update(batch.examples, step, 0.01);
    again.update(batch.examples, step, 0.01);
    CHECK(std::abs((actual.loss / expected.loss) - 1) < 1e-5);
    CHECK(std::abs((actual.gradient_norm / expected.gradient_norm) - 1) < 1e-4);
  }
  const NamedTensors expected = whole.state();
  const NamedTensors repeated = again.state();
  for (const auto& [name, tensor] : divided.state()) {
    CAPTURE(name);
    check_close(tensor, expected.at(name), 2e-3);
    CHECK(tensor.equal(repeated.at(name)));
  }
}

TEST_CASE("a failure in one thread group reaches the caller, and the next step works") {
  Batch batch(10);
  Updater updater = updater_on(2, {.thread_groups = 2});
  batch.sentences.back().front() = 12;  // outside the vocabulary
  CHECK_THROWS_AS(updater.update(batch.examples, 1, 0.01), c10::Error);
  batch.sentences.back().front() = 3;
  CHECK(updater.update(batch.examples, 1, 0.01).is_finite());
}

}  // namespace tolk::test
