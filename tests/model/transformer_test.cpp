#include "model/transformer.h"

#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <optional>
#include <random>

#include "model/decoding_state.h"
#include "model/slot_table.h"
#include "support/tensors.h"

namespace tolk::test {
namespace {

using enum Mechanism;
using Pattern = std::vector<Mechanism>;
using Sentence = std::vector<int64_t>;
using Sentences = std::vector<Sentence>;

constexpr int kVocabulary = 29;

Sentences some_sources() { return {{3, 4, 5, 6, 7}, {8}, Sentence(19, 9), {10, 11, 12}}; }
Sentences some_targets() { return {{1, 5, 9}, Sentence(18, 7), {1}, {1, 20, 21, 22, 23, 24}}; }

TokenBatch batch_of(const Sentences& sentences, at::Device device) {
  Sentence tokens;
  std::vector<int64_t> lengths;
  for (const Sentence& sentence : sentences) {
    tokens.insert(tokens.end(), sentence.begin(), sentence.end());
    lengths.push_back(std::ssize(sentence));
  }
  return {at::tensor(tokens).to(device), Sequences(lengths, device)};
}

Tensor states_of(const Transformer& model, const Sentences& sources, const Sentences& targets,
                 Mode mode = Mode::inference) {
  return model.decode(batch_of(targets, model.device()),
                      model.encode(batch_of(sources, model.device()), mode), mode);
}

// Between them, the encoder and the decoder have every mechanism.
ModelOptions any_attention() {
  ModelOptions options = odd_model();
  options.window = 2;
  options.routed_heads = 1;
  std::tie(options.encoder_attention, options.decoder_attention) =
      GENERATE(table<Pattern, Pattern>({{{standard}, {standard}},
                                        {{window, routed}, {delta, local_global, latent}},
                                        {{latent, local_global}, {window, routed, delta}}}));
  return options;
}

ModelOptions any_architecture() {
  ModelOptions options = any_attention();
  options.norm = GENERATE(NormPlacement::post, NormPlacement::pre);
  options.positions = GENERATE(Positions::sinusoidal, Positions::learned, Positions::rotary);
  options.scale_scores = options.positions != Positions::learned;
  if (options.positions == Positions::rotary) options.d_k = 6;
  return options;
}

// The loss, and then every gradient in one vector.
std::pair<Tensor, Tensor> loss_and_gradients(const ModelOptions& options,
                                             const ops::BackendOptions& backend) {
  const Transformer model(options, {kVocabulary, kVocabulary}, noisy_weights(1), backend);
  const Tensor loss = model
                          .loss(states_of(model, some_sources(), some_targets()),
                                batch_of(some_targets(), backend.device).tokens, {.smoothing = 0.1})
                          .objective;
  loss.backward();
  std::vector<Tensor> gradients;
  for (const Parameter& one : model.parameters()) gradients.push_back(one.value.grad().flatten());
  return {loss, at::cat(gradients)};
}

void check_against_cpu(at::Device device, bool bf16, bool plain) {
  const ModelOptions options = any_attention();
  CAPTURE(name_of(options.decoder_attention[0]), bf16);
  const auto [expected_loss, expected_gradients] = loss_and_gradients(options, {});
  const auto [loss, gradients] = loss_and_gradients(
      options, {.device = device, .precision = bf16 ? at::kBFloat16 : at::kFloat, .plain = plain});
  check_close(loss, expected_loss, bf16 ? 0.01 : 1e-5);  // bf16 has 8 bits
  check_close(gradients, expected_gradients, bf16 ? 0.1 : 1e-4);
  if (bf16) CHECK(loss.item<float>() != expected_loss.item<float>());
}

// Rows join, fork and leave at random, and each must get what a full pass over its past gives.
void check_cached_decoding(const Transformer& model) {
  const at::NoGradGuard without_autograd;
  std::mt19937 random(1);
  DecodingState state;
  Sentences sources;
  Sentences targets;
  for (int step = 0; step < 24; ++step) {
    std::optional<Encoded> joining;
    if (step % 7 == 0) {
      joining = model.encode(batch_of(some_sources(), model.device()), Mode::inference);
      for (const Sentence& source : some_sources()) sources.push_back(source);
      targets.resize(sources.size());
    }
    Sentence latest;
    for (Sentence& target : targets) latest.push_back(target.emplace_back(random() % kVocabulary));
    const Tensor stepped = model.decode_step(at::tensor(latest).to(model.device()),
                                             joining ? &*joining : nullptr, state);
    for (size_t row = 0; row < targets.size(); ++row) {
      check_close(stepped[static_cast<int64_t>(row)],
                  states_of(model, {sources[row]}, {targets[row]})[-1], 1e-4);
    }
    std::vector<int> parents(1 + (random() % 6));
    const Sentences old_sources = std::exchange(sources, {});
    const Sentences old_targets = std::exchange(targets, {});
    for (int& parent : parents) {
      parent = static_cast<int>(random() % old_sources.size());
      sources.push_back(old_sources[parent]);
      targets.push_back(old_targets[parent]);
    }
    state.select(parents);
  }
}

}  // namespace

TEST_CASE("no future token changes an earlier output") {
  const Transformer model(any_architecture(), {kVocabulary, kVocabulary}, noisy_weights(1));
  const Sentence target{1, 4, 5, 6, 7, 8, 9, 10, 11};
  const Tensor before = states_of(model, {{3, 4}}, {target});
  for (int64_t at = 1; at < std::ssize(target); ++at) {
    Sentence changed = target;
    changed[at] = 20;
    const Tensor after = states_of(model, {{3, 4}}, {changed});
    CHECK(after.slice(0, 0, at).equal(before.slice(0, 0, at)));
    CHECK_FALSE(after[-1].allclose(before[-1]));
  }
}

TEST_CASE("a sentence's scores do not depend on its batch") {
  const Transformer model(any_architecture(), {kVocabulary, kVocabulary}, noisy_weights(2));
  std::vector<Tensor> alone;
  for (size_t i = 0; i < some_sources().size(); ++i) {
    alone.push_back(model.logits(states_of(model, {some_sources()[i]}, {some_targets()[i]})));
  }
  check_close(model.logits(states_of(model, some_sources(), some_targets())), at::cat(alone));
}

TEST_CASE("cached decoding equals full decoding") {
  const ModelOptions options = any_architecture();
  for (const bool plain : {false, true}) {
    check_cached_decoding(
        {options, {kVocabulary, kVocabulary}, noisy_weights(3), {.plain = plain}});
  }
}

TEST_CASE("a packed model gives the trainable one's logits, and one in int8 nearly so") {
  ModelOptions options = any_attention();
  options.tied_embeddings = GENERATE(Tying::all, Tying::none);
  const auto logits = [&](ops::Storage storage) {
    const Transformer model(options, {kVocabulary, kVocabulary}, noisy_weights(7),
                            {.storage = storage});
    return model.logits(states_of(model, some_sources(), some_targets()));
  };
  const Tensor exact = logits(ops::Storage::trainable);
  check_close(logits(ops::Storage::packed), exact);
  if (options.encoder_attention != Pattern{standard})
    return;  // rounding may route a token elsewhere
  const auto error = ((logits(ops::Storage::int8) - exact).norm() / exact.norm()).item<double>();
  CHECK(error > 0);
  CHECK(error < 0.1);
}

TEST_CASE("the loss is that of the logits, with an output bias too") {
  ModelOptions options = odd_model();
  options.output_bias = true;
  options.activation = Nonlinearity::swish;
  const Transformer model(options, {kVocabulary, kVocabulary}, noisy_weights(8));
  const Tensor states = states_of(model, some_sources(), some_targets());
  const Tensor labels = batch_of(some_targets(), at::kCPU).tokens;
  check_close(model.loss(states, labels, {}).objective,
              at::cross_entropy_loss(model.logits(states), labels, {}, at::Reduction::Sum));
}

TEST_CASE("a model without the scale equals one whose queries are larger by it") {
  ModelOptions options = odd_model();
  options.scale_scores = false;
  const Transformer unscaled(options, {kVocabulary, kVocabulary}, noisy_weights(9));
  const Transformer scaled(odd_model(), {kVocabulary, kVocabulary}, noisy_weights(9));
  for (const auto& [name, weight] : scaled.weights()) {
    if (name.find(".query") != std::string::npos) weight.slice(0, 0, 15).mul_(std::sqrt(5));
  }
  check_close(states_of(unscaled, some_sources(), some_targets()),
              states_of(scaled, some_sources(), some_targets()));
}

TEST_CASE("the cache stops growing once rows leave as fast as they join") {
  SlotTable table;
  int64_t capacity = 0;
  for (int sentence = 0; sentence < 500; ++sentence) {
    capacity = table.extend({10, 10}, at::kCPU).capacity;
    table.select({});
  }
  CHECK(capacity <= 40);
}

TEST_CASE("the plain forms, which a GPU runs, give the kernels' loss and gradients") {
  check_against_cpu(at::kCPU, /*bf16=*/GENERATE(false, true), /*plain=*/true);
}

TEST_CASE("the kernels in bf16 give nearly the loss and gradients of fp32") {
  check_against_cpu(at::kCPU, /*bf16=*/true, /*plain=*/false);
}

TEST_CASE("a GPU gives the CPU's results") {
  if (!at::hasCUDA()) SKIP("there is no GPU");
  check_against_cpu(at::kCUDA, /*bf16=*/GENERATE(false, true), /*plain=*/false);
  check_cached_decoding(
      {any_attention(), {kVocabulary, kVocabulary}, noisy_weights(3), {.device = at::kCUDA}});
}

TEST_CASE("T5's parts give the same in every form, whole or a step at a time") {
  ModelOptions options = odd_model();
  options.norm = NormPlacement::pre;
  options.norm_kind = NormKind::rms;
  options.positions = Positions::relative;
  options.relative_buckets = 8;
  options.relative_distance = 6;
  options.activation = Nonlinearity::gelu_tanh;
  options.gated_feed_forward = true;
  options.biases = false;
  options.pruned_heads = {{{Place::encoder, 0}, 0}, {{Place::decoder, 1}, 1}};
  const auto [loss, gradients] = loss_and_gradients(options, {});
  const auto [plain_loss, plain_gradients] = loss_and_gradients(options, {.plain = true});
  check_close(loss, plain_loss, 1e-5);
  check_close(gradients, plain_gradients, 1e-4);
  check_close(loss_and_gradients(options, {.precision = at::kBFloat16}).second, gradients, 0.1);
  for (const bool plain : {false, true}) {
    check_cached_decoding(
        {options, {kVocabulary, kVocabulary}, noisy_weights(3), {.plain = plain}});
  }
}

TEST_CASE("ALiBi has its paper's slopes, and gives the same in every form") {
  ModelOptions options = odd_model();
  options.positions = Positions::alibi;
  options.heads = 8;
  options.d_k = 3;
  const ops::SharedBackend backend = ops::make_backend({});
  const Parameters none({}, noisy_weights(1), *backend);
  const Tensor bias =
      RelativePositions(Scope(none, *backend), options, ops::Mask::none).distance_bias();
  const Tensor slopes = 1 / at::tensor({2.F, 4.F, 8.F, 16.F, 32.F, 64.F, 128.F, 256.F});
  for (const int64_t distance : {-20, -1, 0, 3})
    check_close(ops::bias_at(bias, at::scalar_tensor(distance, at::kLong)),
                -std::abs(distance) * slopes);

  options.pruned_heads = {{{Place::decoder, 1}, 1}};
  const auto [loss, gradients] = loss_and_gradients(options, {});
  const auto [plain_loss, plain_gradients] = loss_and_gradients(options, {.plain = true});
  check_close(loss, plain_loss, 1e-5);
  check_close(gradients, plain_gradients, 1e-4);
  for (const bool plain : {false, true})
    check_cached_decoding(
        {options, {kVocabulary, kVocabulary}, noisy_weights(3), {.plain = plain}});
}

TEST_CASE("a prompt is read before each source, and left out of the attention weights") {
  ModelOptions options = odd_model();
  options.positions = Positions::relative;
  const Transformer bare(options, {kVocabulary, kVocabulary}, noisy_weights(1));
  options.prompt = "two tokens";
  const Transformer prompted(options, {kVocabulary, kVocabulary, {}, {5, 6}}, noisy_weights(1));
  Sentences spelt_out = some_sources();
  for (Sentence& source : spelt_out) source.insert(source.begin(), {5, 6});
  check_close(states_of(prompted, some_sources(), some_targets()),
              states_of(bare, spelt_out, some_targets()));

  Hooks hooks;
  const Tensor& of_encoder = hooks.weights[{Place::encoder, 0}];
  const Tensor& of_cross = hooks.weights[{Place::cross, 0}];
  const TokenBatch sources = batch_of(some_sources(), at::kCPU);
  prompted.decode(batch_of(some_targets(), at::kCPU),
                  prompted.encode(sources, Mode::inference, &hooks), Mode::inference, &hooks);
  for (const int64_t size : {of_encoder.size(2), of_encoder.size(3), of_cross.size(3)})
    CHECK(size == sources.sequences.longest());
}

TEST_CASE("dropout acts in training alone") {
  ModelOptions options = odd_model();
  options.dropout = 0;
  options.*GENERATE(&ModelOptions::dropout, &ModelOptions::word_dropout) = 0.3;
  const Transformer model(options, {kVocabulary, kVocabulary}, noisy_weights(4));
  const auto run = [&](Mode mode) {
    return states_of(model, some_sources(), some_targets(), mode);
  };
  CHECK(run(Mode::inference).equal(run(Mode::inference)));
  CHECK_FALSE(run(Mode::training).allclose(run(Mode::training)));
}

TEST_CASE("the encoder tells the order of words by its positions alone") {
  ModelOptions options = odd_model();
  options.d_k = 6;
  options.positions = GENERATE(Positions::sinusoidal, Positions::rotary, Positions::none);
  const Transformer model(options, {kVocabulary, kVocabulary}, noisy_weights(6));
  const bool is_blind = states_of(model, {{3, 4, 5}}, {{1}})
                            .allclose(states_of(model, {{4, 3, 5}}, {{1}}), 1e-4, 1e-5);
  CHECK(is_blind == (options.positions == Positions::none));
}

TEST_CASE("a tied matrix is one parameter") {
  const auto [tying, tables] = GENERATE(table<Tying, int>(
      {{Tying::all, 1}, {Tying::target, 2}, {Tying::inputs, 2}, {Tying::none, 3}}));
  ModelOptions options = odd_model();
  options.tied_embeddings = tying;
  const Transformer model(options, {kVocabulary, kVocabulary}, noisy_weights(5));
  CHECK(std::ranges::count(model.parameters(), Role::embedding, &Parameter::role) == tables);
  CHECK(model.weights().size() == model.parameters().size());
}

TEST_CASE("sinusoids follow the paper's formula, at an odd width too") {
  const Tensor table = sinusoids(50, 7);
  REQUIRE(table.size(1) == 7);
  CHECK(std::abs(table[49][6].item<double>() - std::sin(49 / std::pow(10000, 6.0 / 7))) < 1e-6);
  CHECK(std::abs(table[13][3].item<double>() - std::cos(13 / std::pow(10000, 2.0 / 7))) < 1e-6);
}

}  // namespace tolk::test
