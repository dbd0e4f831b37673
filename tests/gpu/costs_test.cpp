// What would cost time on a GPU, counted on the simulated one.
#include <catch2/generators/catch_generators.hpp>

#include "search/searching.h"
#include "simulated_gpu/simulated_gpu.h"
#include "train/updater.h"

namespace tolk::test {
namespace {

constexpr int kVocabulary = 300;

struct Costs {
  int64_t operations;
  int64_t waits;
  int64_t bytes_to_host;
  int64_t bytes_to_gpu;
  int64_t bytes_written;
};

Costs costs_of(const std::function<void()>& work) {
  SimulatedGpu& gpu = simulated_gpu();
  gpu.operations = gpu.waits = gpu.bytes_to_host = gpu.bytes_to_gpu = gpu.bytes_written = 0;
  work();
  return {gpu.operations, gpu.waits, gpu.bytes_to_host, gpu.bytes_to_gpu, gpu.bytes_written};
}

ModelOptions small_model() {
  ModelOptions options = odd_model();
  options.d_k = options.d_v = 8;
  options.max_positions = 128;
  return options;
}

std::vector<Example> batch_of(size_t pairs) {
  static const Tokens tokens{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
  std::vector<Example> batch;
  batch.reserve(pairs);
  for (size_t i = 0; i < pairs; ++i) {
    batch.push_back({std::span(tokens).first(1 + (i % 11)), std::span(tokens).last(2 + (i % 7))});
  }
  return batch;
}

Updater updater_on_gpu(const TrainingOptions& options, const ModelOptions& model = small_model()) {
  return {
      {model, {kVocabulary, kVocabulary}, noisy_weights(1), training_backend(options, at::kCUDA)},
      options};
}

// The costs of each step in translating these many sentences, which do not end.
std::vector<Costs> decoding_costs(int sentences, const Query& query, DecodingOptions options,
                                  int steps) {
  const Ensemble model{{std::make_shared<const Transformer>(
      small_model(), Vocabularies{kVocabulary, kVocabulary}, noisy_weights(1),
      ops::BackendOptions{
          .device = at::kCUDA, .precision = at::kHalf, .storage = ops::Storage::packed})}};
  search_one(model, query, {.max_extra_tokens = 3});  // the fused forms check themselves
  options.min_output_tokens = options.max_output_tokens = 100;
  EnsembleScorer scorer(model);
  SearchBatch batch(scorer, options);
  for (int i = 0; i < sentences; ++i) batch.add(query, [](const SearchResult&) {});
  std::vector<Costs> costs(steps);
  for (Costs& of_step : costs) of_step = costs_of([&] { batch.step(); });
  return costs;
}

}  // namespace

TEST_CASE(
    "a training step never waits for the GPU, and its operations do not grow with the batch") {
  ModelOptions model = small_model();
  TrainingOptions options{.optimizer = GENERATE(OptimizerKind::adam, OptimizerKind::muon)};
  if (GENERATE(false, true)) {
    options.clip_norm = options.moving_average = options.r_drop = model.word_dropout = 0.5;
    model.positions = Positions::rotary;
    model.decoder_attention = {Mechanism::local_global, Mechanism::latent, Mechanism::routed};
    model.window = 2;
  }
  Updater updater = updater_on_gpu(options, model);
  updater.update(batch_of(3), 1, 0.01);  // the fused forms check themselves
  std::vector<PendingResult> pending;
  const auto step = [&](size_t pairs) {
    return costs_of([&] { pending.push_back(updater.start_update(batch_of(pairs), 2, 0.01)); });
  };
  const Costs small = step(8);
  const Costs large = step(800);
  CHECK(small.waits + large.waits == 0);
  CHECK(large.operations == small.operations);
  CHECK(costs_of([&] { CHECK(wait_for(pending).back().is_finite()); }).waits == 1);
}

TEST_CASE(
    "a decoder step waits once for a few numbers, and its operations do not grow with the batch") {
  const Query query =
      GENERATE(Query{.source = {3, 4, 5}}, Query{.source = {3, 4, 5}, .prefix = {7, 8, 9}},
               Query{.source = {3, 4, 5}, .terms = {{7, 8}}});
  const DecodingOptions options{.temperature = GENERATE(0.0, 1.0)};
  const auto few = decoding_costs(2, query, options, 6);
  const auto many = decoding_costs(40, query, options, 6);
  for (size_t step = 0; step < few.size(); ++step) {
    CAPTURE(step);
    CHECK(few[step].waits == 1);
    CHECK(many[step].waits == 1);
    CHECK(many[step].operations == few[step].operations);
    const int rows = 40 * options.beam * (query.terms.empty() ? 1 : 3);
    CHECK(many[step].bytes_to_host < rows * kVocabulary / 2);
  }
}

TEST_CASE("a decoder step neither copies the KV cache nor sends a table of it") {
  const auto costs = decoding_costs(8, {.source = {3, 4, 5}}, {}, 90);
  // The cheapest of several, since now and then the cache has to grow.
  const Costs late = std::ranges::min(std::span(costs).last(10), {}, &Costs::bytes_written);
  const int64_t one_layers_cache = int64_t{8} * 4 * 80 * 2 * 24 * 2;
  CHECK(late.bytes_written - costs[3].bytes_written < 3 * one_layers_cache);
  CHECK(late.bytes_to_gpu == costs[3].bytes_to_gpu);
}

TEST_CASE("running out of memory halves the pass, and gives the same gradient") {
  ModelOptions model = small_model();
  model.dropout = 0;
  const TrainingOptions options{.precision = Precision::fp32};
  Updater roomy = updater_on_gpu(options, model);
  Updater cramped = updater_on_gpu(options, model);
  const BatchResult expected = roomy.compute_gradients(batch_of(800), 1);
  SimulatedGpu& gpu = simulated_gpu();
  const int64_t memory = gpu.memory.exchange(gpu.bytes_held + (3 << 20));
  const BatchResult found = cramped.compute_gradients(batch_of(800), 1);
  CHECK(cramped.passes().tokens < roomy.passes().tokens / 8);
  gpu.memory = gpu.bytes_held + 1000;
  CHECK_THROWS_AS(roomy.compute_gradients(batch_of(4), 1), std::runtime_error);
  gpu.memory = memory;
  CHECK(std::abs((roomy.compute_gradients(batch_of(800), 1).loss / expected.loss) - 1) < 1e-5);
  CHECK(std::abs((found.loss / expected.loss) - 1) < 1e-5);
  CHECK(std::abs((found.gradient_norm / expected.gradient_norm) - 1) < 1e-4);
}

}  // namespace tolk::test
