#include "train/plan/automatic.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "config/config.h"
#include "support/refusal.h"
#include "train/plan/model_size.h"

namespace tolk::test {
namespace {

constexpr double kLaptopMinute = 60 * 170e9;

Config recipe(double pairs, std::optional<double> flops, const Settings& settings = {},
              int characters = 100) {
  const CorpusSize corpus{60 * pairs, 70 * pairs, characters};
  Config config = automatic_base();
  if (flops) config.training.time = std::to_string(60 * *flops / kLaptopMinute) + "s";
  config.tokenizer.vocab_size = choose_vocab_size(config, corpus, {.threads = 2});
  config.training.softmax_share = choose_softmax_share(config, {});
  return choose_recipe(config, settings, corpus, flops);
}

}  // namespace

TEST_CASE("more time or more text never gives a smaller model, and more epochs more dropout") {
  const double pairs = GENERATE(20, 2000, 29'000, 1e6, 36e6);
  double parameters = 0;
  for (const double minutes : {0.1, 3.0, 10.0, 60.0, 1e4, 1e7}) {
    const Config config = recipe(pairs, minutes * kLaptopMinute);
    CHECK(count_parameters(config) >= std::exchange(parameters, count_parameters(config)));
    CHECK(count_parameters(recipe(10 * pairs, minutes * kLaptopMinute)) >= parameters);
    CHECK(config.training.warmup_steps < config.training.max_steps);
  }
  CHECK(recipe(2000, 30 * kLaptopMinute).model.dropout == 0.3);
  CHECK(recipe(1e6, 30 * kLaptopMinute).model.dropout == 0);
  CHECK(recipe(36e6, std::nullopt).model.d_model == 512);
}

TEST_CASE("the vocabulary has room for every character") {
  CHECK(recipe(2000, kLaptopMinute, {}, 4000).tokenizer.vocab_size > 4000 + 259 + 400);
}

TEST_CASE("a CPU samples the softmax of a large vocabulary, and a GPU never does") {
  const auto share = [](int vocab_size, bool on_cpu) {
    Config config;
    config.tokenizer.vocab_size = vocab_size;
    return choose_softmax_share(config, {.on_cpu = on_cpu});
  };
  CHECK(share(500, true) == 1);
  CHECK(share(6000, true) == 0.1);
  CHECK(share(32'000, true) == 0.05);
  CHECK(share(32'000, false) == 1);
}

TEST_CASE("what the user sets is kept, and the rest follows from it") {
  const Config config =
      recipe(29'000, std::nullopt,
             {parse_override("model.d_model=64"), parse_override("training.max_steps=200")});
  CHECK(config.model.d_model == 64);
  CHECK(config.training.max_steps == 200);
  CHECK(config.training.warmup_steps == 20);
  CHECK(config.model.dropout == 0);
}

TEST_CASE("fine-tuning is guarded within its languages, and keeps what the user sets") {
  const auto tuning = [](bool keeps_languages, const Settings& settings = {}) {
    return choose_fine_tuning(resolve(settings, automatic_base()), settings, {1e6, 1e6, 100},
                              30 * kLaptopMinute, keeps_languages);
  };
  const Config within = tuning(true);
  CHECK(within.training.keep_start > 0);
  CHECK(within.training.label_smoothing == 0);
  CHECK(within.model.dropout == 0);
  const Config beyond = tuning(false);
  CHECK(beyond.training.keep_start == 0);
  CHECK(beyond.training.freeze == Frozen::nothing);
  CHECK(beyond.model.dropout == ModelOptions().dropout);
  const Config set = tuning(
      true, {parse_override("model.dropout=0.2"), parse_override("training.label_smoothing=0.3")});
  CHECK(set.model.dropout == 0.2);
  CHECK(set.training.label_smoothing == 0.3);
}

TEST_CASE("passes shrink to fit the memory, and a model that cannot fit is refused") {
  Config config;
  const auto tokens_at_once = [&](double bytes) {
    fit_to_memory(config, {.threads = 4}, bytes, true);
    return plan_passes(config.training, config.model.d_model, {.threads = 4}).tokens_at_once();
  };
  CHECK(tokens_at_once(8e9) == 2048);
  CHECK(tokens_at_once(1e9) == 512);
  CHECK_THAT(refusal([&] { tokens_at_once(0.5e9); }), has("needs about 0.8 GB"));
}

TEST_CASE("with micro-batches of a given size, fewer thread groups make room") {
  Config config;
  config.training.micro_batch_tokens = 8192;
  Config with_groups = config;
  with_groups.training.thread_groups = 16;
  fit_to_memory(config, {.threads = 64}, 5e9, false);
  CHECK(plan_passes(config.training, 512, {.threads = 64}).tokens_at_once() == 8192);
  CHECK_THAT(refusal([&] { fit_to_memory(with_groups, {.threads = 64}, 5e9, false); }),
             has("lower training.thread_groups"));
}

}  // namespace tolk::test
