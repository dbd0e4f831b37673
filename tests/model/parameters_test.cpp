#include <catch2/generators/catch_generators.hpp>

#include "model/packing.h"
#include "support/equations.h"
#include "support/tensors.h"

namespace tolk::test {
namespace {

void add_gradients(const Transformer& model) {
  const Tokens tokens{3, 4, 5, 6};
  const Tensor states = teacher_force(model, {tokens}, {tokens}, Mode::inference, nullptr);
  model.loss(states, pack_with_eos(model, {tokens}).tokens, {}).objective.backward();
}

}  // namespace

TEST_CASE("a model far larger than memory lists its parameters") {
  const ModelOptions huge{.d_model = 1 << 20, .d_ff = 1 << 24, .max_positions = 65'536};
  const ParameterSpecs specs = Transformer::list_parameters(huge, {1'000'000, 1'000'000});
  CHECK(specs.front().shape == std::vector<int64_t>{1'000'000, 1 << 20});
  CHECK(count_parameters(specs) > 4e14);
}

TEST_CASE("parameters and gradients lie in flat buffers, to which backward passes add") {
  const Transformer apart(odd_model(), {9, 9}, noisy_weights(1));
  Transformer model(odd_model(), {9, 9}, noisy_weights(1), {.plain = GENERATE(false, true)});
  const Tensor flat = model.parameters().allocate_gradients();
  add_gradients(apart);
  add_gradients(model);
  add_gradients(model);
  const NamedTensors gradients = model.parameters().views_of(flat);
  for (const Parameter& parameter : apart.parameters()) {
    check_close(gradients.at(parameter.name) / 2, parameter.value.grad(), 1e-4);
  }
  model.parameters().flat_values().zero_();
  for (const Parameter& parameter : model.parameters())
    CHECK_FALSE(parameter.value.any().item<bool>());
}

TEST_CASE("RMSNorm, a gated feed-forward layer and no biases follow their equations") {
  ModelOptions options = odd_model();
  options.encoder_layers = options.heads = 1;
  options.positions = Positions::none;
  options.norm_kind = NormKind::rms;
  options.norm_epsilon = 0.01;
  options.gated_feed_forward = true;
  options.biases = false;
  const Transformer model(options, {9, 9}, noisy_weights(1));
  CHECK(std::ranges::count(model.parameters(), Role::bias, &Parameter::role) == 0);

  const auto w = [&](const std::string& name) { return model.weights().at("encoder.0." + name); };
  const auto linear = [&](const std::string& name, const Tensor& x) {
    return x.mm(w(name + ".weight").t());
  };
  const auto norm = [&](const std::string& name, const Tensor& x) {
    return x / (x.pow(2).mean(1, true) + 0.01).sqrt() * w(name + ".gain");
  };
  const TokenBatch source = pack_with_eos(model, {Tokens{3, 4, 5}});
  Tensor x =
      model.weights().at("output").index_select(0, source.tokens) * std::sqrt(options.d_model);
  const auto qkv = linear("self_attention.query_key_value", x).split_with_sizes({5, 5, 9}, 1);
  const Tensor mixed = softmax_head({qkv[0], qkv[1], qkv[2], 1}, ops::Mask::none);
  x = norm("after_self_attention", x + linear("self_attention.output", mixed));
  const Tensor hidden =
      linear("feed_forward.inner", x).relu() * linear("feed_forward.multiplier", x);
  check_close(model.encode(source, Mode::inference).states,
              norm("after_feed_forward", x + linear("feed_forward.outer", hidden)));
}

}  // namespace tolk::test
