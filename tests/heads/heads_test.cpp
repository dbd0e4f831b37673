#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "heads/heads.h"
#include "heads/prune.h"
#include "model/packing.h"
#include "store/stored_model.h"
#include "support/refusal.h"
#include "support/sample.h"
#include "support/tensors.h"
#include "translate/load.h"
#include "translate/pair_scores.h"

namespace tolk::test {
namespace {

// A random model, with `change` made to its weights, on a few lines.
Study study_of(
    const ModelOptions& options, const std::vector<std::string>& lines,
    const std::function<void(NamedTensors&)>& change = [](NamedTensors&) {}) {
  const Scratch scratch;
  ModelConfig config;
  config.model = options;
  config.decoding = {.beam = 1, .max_extra_tokens = 0};
  const Tokenizers& tokenizers = sample_tokenizers();
  NamedTensors weights =
      Transformer(options, tokenizers.vocabularies(), noisy_weights(1)).weights();
  change(weights);
  save_model({scratch.path(), config, tokenizers}, weights);
  return {load_translator({.models = {scratch.path()}, .runtime = {.threads = 1}}),
          scratch.path(),
          {lines, lines}};
}

std::vector<std::string> some_lines() {
  return {"Der Hund schläft heute nicht.", "Wer liest?", "Die Frau sieht den Mann."};
}

}  // namespace

TEST_CASE("a head's sensitivity is the mean size of each sentence's slope along its gate") {
  const Study study = study_of(odd_model(), some_lines());
  const std::vector<double> found = sensitivities(study, study.open_gates());
  const std::vector<HeadPlace> heads = all_heads(odd_model());
  for (size_t i = 0; i < heads.size(); ++i) {
    const auto scores = [&](double gate) {
      HeadGates gates = study.open_gates();
      gates[heads[i].site][heads[i].index] = gate;
      return score_pairs(study.translator.with_gates(gates), some_lines(), some_lines());
    };
    const auto above = scores(1.005);
    const auto below = scores(0.995);
    double expected = 0;
    for (size_t line = 0; line < 3; ++line)
      expected += std::abs(above[line].log_prob - below[line].log_prob) / 0.01 / 3;
    CHECK(std::abs(found[i] - expected) < 0.02 + (0.03 * expected));  // ReLU has corners
  }
}

TEST_CASE("heads that attend evenly have the measures that follow from that") {
  const std::string line = "Der Hund liest.";
  const Study study = study_of(odd_model(), {line}, [](NamedTensors& weights) {
    for (const std::string part : {"weight", "bias"})
      weights["encoder.0.self_attention.query_key_value." + part].slice(0, 0, 10).zero_();
    weights["encoder.0.self_attention.output.weight"].slice(1, 0, 9).zero_();
  });
  const auto keys = static_cast<double>(sample_tokenizer().encode(line).size() + 1);
  const HeadMeasures head = measure_heads(study, true).front();
  const double tokens = keys - 1;
  const std::map<std::string, double> expected{
      {"importance", 0},
      {"bleu_lost", 0},
      {"overlap", 1},
      {"entropy", std::log(keys)},
      {"confidence", 1 / keys},
      {"previous", (tokens - 1) / tokens / keys},
      {"next", 1 / keys},
      {"punctuation", 1 / keys},
      {"rare", 2 / keys},
      {"distance", (((tokens * tokens) - 1) / 3 + (tokens + 1) / 2) / keys}};
  for (const auto& [name, value] : expected) {
    CAPTURE(name);
    CHECK(std::abs(head.figures.at(name) - value) < 1e-5);
  }
  CHECK(head.most_similar == "encoder.0.1");
}

TEST_CASE("a pruned model is smaller, gives the gated one's output, and can be pruned again") {
  ModelOptions options = odd_model();
  options.window = 2;
  if (GENERATE(false, true))
    options.decoder_attention = {Mechanism::local_global, Mechanism::latent, Mechanism::window};
  if (GENERATE(false, true))
    options.pruned_heads = {{{Place::decoder, 0}, 0}, {{Place::cross, 1}, 2}};
  const Study study = study_of(options, some_lines());
  HeadGates gates = choose_heads(study, {.share = 0.5});
  const auto [smaller, weights] = remove_heads(study.model, gates);
  CHECK(2 * all_heads(smaller).size() == all_heads(options).size());
  CHECK(count_weights(weights) < count_weights(study.model.weights()));
  const Transformer pruned(smaller, study.translator.tokenizers().vocabularies(),
                           weights_from(weights));
  const PairBatch batch = study.batches().front();
  Hooks hooks{gates};
  check_close(teacher_force(pruned, batch.sources, batch.targets, Mode::inference, nullptr),
              teacher_force(study.model, batch.sources, batch.targets, Mode::inference, &hooks));
  CHECK_THAT(refusal([&] { choose_heads(study, {.share = 0.9}); }), has("each layer keeps one"));
}

TEST_CASE("the head that does nothing is pruned first") {
  const Study study = study_of(odd_model(), some_lines(), [](NamedTensors& weights) {
    weights["decoder.1.cross_attention.output.weight"].slice(1, 18).zero_();
  });
  CHECK(
      to_text(remove_heads(study.model, choose_heads(study, {.share = 0.04})).first.pruned_heads) ==
      "cross.1.2");
}

}  // namespace tolk::test
