#include "train/updater.h"

#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "config/config.h"
#include "support/files.h"
#include "support/tensors.h"
#include "train/checkpoints.h"
#include "train/plan/model_size.h"
#include "train/schedule.h"

namespace tolk::test {
namespace {

Updater updater_with(const TrainingOptions& options) {
  ModelOptions model = odd_model();
  model.dropout = 0;
  return {{model, {12, 12}, noisy_weights(1)}, options};
}

// Two and twenty target tokens.
std::vector<Example> uneven_batch() {
  static const Tokens short_side{3};
  static const Tokens long_side(19, 7);
  return {{long_side, short_side}, {short_side, long_side}};
}

}  // namespace

TEST_CASE("accumulation gives the gradient of the one combined batch") {
  Updater whole = updater_with({});
  Updater split = updater_with({.micro_batch_tokens = 1, .r_drop = GENERATE(0.0, 2.0)});
  const double loss = whole.compute_gradients(uneven_batch(), 1).loss;
  CHECK(std::abs(split.compute_gradients(uneven_batch(), 1).loss - loss) < 1e-5);
  for (size_t i = 0; i < whole.model().parameters().size(); ++i) {
    check_close(split.model().parameters()[i].value.grad(),
                whole.model().parameters()[i].value.grad());
  }
}

TEST_CASE("the embeddings' rate scales their update, and no other") {
  const auto update_with = [](double embedding_rate) {
    Updater updater = updater_with({.embedding_rate = embedding_rate});
    NamedTensors change = updater.model().weights();
    for (auto& [name, weight] : change) weight = weight.clone();
    updater.update(uneven_batch(), 1, 0.1);
    for (auto& [name, weight] : change) weight -= updater.model().weights().at(name);
    return change;
  };
  const NamedTensors whole = update_with(1);
  const Updater layout = updater_with({});
  for (const auto& [name, change] : update_with(0.25)) {
    const bool is_embedding = layout.model().parameters().at(name).role == Role::embedding;
    check_close(change, whole.at(name) * (is_embedding ? 0.25 : 1));
  }
}

TEST_CASE("an update that is not finite changes nothing") {
  Updater updater = updater_with({.optimizer = GENERATE(OptimizerKind::adam, OptimizerKind::muon)});
  updater.model().weights().at("encoder.0.feed_forward.outer.bias").fill_(INFINITY);
  NamedTensors before = updater.state();
  for (auto& [name, tensor] : before) tensor = tensor.clone();
  CHECK_FALSE(updater.update(uneven_batch(), 1, 0.1).is_finite());
  for (const auto& [name, tensor] : updater.state()) CHECK(tensor.equal(before.at(name)));
}

TEST_CASE("a frozen parameter stays as it is, and the others get the same gradient") {
  const TrainingOptions options{.optimizer = GENERATE(OptimizerKind::adam, OptimizerKind::muon),
                                .weight_decay = 0.5};
  const auto is_frozen = [](const ParameterSpec& spec) {
    return !spec.name.starts_with("decoder.1");
  };
  Updater whole = updater_with(options);
  Transformer model(whole.model().options(), {12, 12}, noisy_weights(1));
  model.parameters().freeze(is_frozen);
  const NamedTensors before = model.parameters().views_of(model.parameters().flat_values().clone());
  Updater partial(std::move(model), options);
  whole.update(uneven_batch(), 1, 0.1);
  partial.update(uneven_batch(), 1, 0.1);
  for (const Parameter& parameter : partial.model().parameters()) {
    CAPTURE(parameter.name);
    CHECK(parameter.value.equal(before.at(parameter.name)) == is_frozen(parameter));
    CHECK(partial.state().contains("mean." + parameter.name) != is_frozen(parameter));
    if (is_frozen(parameter)) continue;
    check_close(parameter.value.grad(), whole.model().parameters().at(parameter.name).value.grad());
  }
}

TEST_CASE("a relative rate moves each parameter by that share of its size") {
  Updater updater = updater_with({.relative_rate = true});
  const NamedTensors state = updater.state();
  updater.update(uneven_batch(), 1, 0.01);
  for (const auto& [name, weight] : updater.model().weights()) {
    CAPTURE(name);
    // Adam's first step is the rate itself.
    const Tensor& start = state.at("start." + name);
    check_close((weight - start).abs().max(), 0.01 * start.square().mean().sqrt());
  }
}

TEST_CASE("the guard keeps a share of the start, and a frozen stack all of it") {
  Updater updater = updater_with({.freeze = Frozen::encoder, .keep_start = 0.25});
  const auto& parameters = updater.model().parameters();
  const NamedTensors start = parameters.views_of(parameters.flat_values().clone());
  updater.update(uneven_batch(), 1, 0.1);
  const NamedTensors now = updater.kept_weights();
  for (const auto& [name, mixed] : updater.mixed_with_start(now)) {
    CAPTURE(name);
    CHECK(now.at(name).equal(start.at(name)) != name.starts_with("decoder."));
    check_close(mixed, (0.25 * start.at(name)) + (0.75 * now.at(name)));
  }
}

TEST_CASE("the moving average follows the weights") {
  Updater updater = updater_with({.moving_average = 0.75});
  const Tensor start = updater.model().weights().at("output").clone();
  updater.update(uneven_batch(), 1000, 0.1);
  const Tensor now = updater.model().weights().at("output");
  CHECK_FALSE(now.allclose(start));
  check_close(updater.kept_weights().at("output"), (0.75 * start) + (0.25 * now));
}

TEST_CASE("the average is over the last regular checkpoints and the present") {
  const Scratch scratch;
  const Checkpoints checkpoints{CheckpointFiles(scratch.path())};
  const TrainingOptions options{.checkpoint_steps = 10, .average_checkpoints = 3};
  const Updater updater = updater_with(options);
  CHECK_FALSE(checkpoints.average(5, updater, options).has_value());
  RunState state;
  for (const int step : {10, 20, 27, 30, 40, 43}) {
    updater.model().weights().at("output").fill_(state.step = step);
    checkpoints.save(state, updater, options);
  }
  CHECK(std::distance(fs::directory_iterator(scratch.path()), {}) == 4);
  const Tensor mean =
      checkpoints.average(43, updater, options).value_or(NamedTensors()).at("output");
  check_close(mean, at::full_like(mean, (30 + 40 + 43) / 3.0));
}

TEST_CASE("the schedules are the paper's formula, and a straight line") {
  Config config;
  for (const int step : {1, 100, 4000, 4001, 100'000}) {
    const double paper =
        std::pow(512, -0.5) * std::min(std::pow(step, -0.5), step * std::pow(4000, -1.5));
    CHECK(std::abs((learning_rate(config, step) / paper) - 1) < 1e-12);
  }
  config.training = {
      .max_steps = 109, .learning_rate = 1, .schedule = Schedule::linear, .warmup_steps = 10};
  CHECK(learning_rate(config, 5) == 0.5);
  CHECK(learning_rate(config, 60) == 0.5);
  CHECK(learning_rate(config, 109) == 0.01);
}

TEST_CASE("parameters are counted without building the model") {
  Config config;
  config.model = odd_model();
  config.model.norm = GENERATE(NormPlacement::post, NormPlacement::pre);
  config.model.positions = GENERATE(Positions::sinusoidal, Positions::learned);
  config.model.tied_embeddings = GENERATE(Tying::all, Tying::target, Tying::none);
  if (GENERATE(false, true)) {
    config.model.decoder_attention = {Mechanism::delta, Mechanism::latent, Mechanism::routed};
    config.model.pruned_heads = {{{Place::cross, 0}, 1}};
  }
  const int64_t count =
      count_weights(Transformer(config.model, {8000, 8000}, noisy_weights(1)).weights());
  CHECK(count_parameters(config) == static_cast<double>(count));
}

}  // namespace tolk::test
