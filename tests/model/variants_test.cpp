#include <catch2/generators/catch_generators.hpp>

#include "model/decoding_state.h"
#include "support/equations.h"
#include "support/one_attention.h"
#include "support/tensors.h"

namespace tolk::test {
namespace {

ModelOptions four_heads_of(Mechanism mechanism) {
  ModelOptions options = odd_model();
  options.encoder_attention = options.decoder_attention = {mechanism};
  options.heads = 4;
  options.window = 2;
  return options;
}

// One attention layer in double precision, and its equations for one sentence x [tokens, d_model].
struct OneLayer : OneAttention {
  ModelOptions options;
  Site site;

  OneLayer(Mechanism mechanism, Place place)
      : OneAttention(four_heads_of(mechanism), {place, 0}, noisy_weights(1),
                     {.precision = at::kDouble}),
        options(four_heads_of(mechanism)),
        site{place, 0} {}

  Tensor w(const std::string& name) const { return parameters.at(name).value; }
  Tensor linear(const std::string& name, const Tensor& x) const {
    return x.mm(w(name + ".weight").t()) + w(name + ".bias");
  }
  ops::Mask mask() const {
    return site.place == Place::decoder ? ops::Mask::causal : ops::Mask::none;
  }
  static Tensor head(const Tensor& all, int h) { return all.chunk(4, 1)[h]; }
  static Tensor rms(const Tensor& x) { return x / (x.pow(2).mean(1, true) + 1e-5).sqrt(); }
  static std::vector<Tensor> thirds(const Tensor& all) {
    return all.split_with_sizes({20, 20, 36}, 1);
  }

  // With d_k = 5, there is one pair to turn, by the position itself.
  static Tensor rope(const Tensor& x) {
    const Tensor angle = at::arange(x.size(0), at::kDouble).unsqueeze(1);
    return at::view_as_real(at::complex(x.slice(1, 0, 1), x.slice(1, 1)) *
                            at::polar(at::ones_like(angle), angle))
        .flatten(1);
  }

  Tensor standard_head(const Tensor& x, int h, int64_t window) const {
    const auto qkv = thirds(linear("query_key_value", x));
    return softmax_head({head(qkv[0], h), head(qkv[1], h), head(qkv[2], h), 1}, mask(), window);
  }

  // One shared head, and two of the other three.
  Tensor routed_head(const Tensor& x, int h) const {
    const Tensor scores = linear("router", x);
    const Tensor a = 2 * scores.slice(1, 4).softmax(1);
    const Tensor p = scores.slice(1, 1, 4).softmax(1);
    const Tensor least = p.amin(1);
    const Tensor gate = h == 0 ? a.select(1, 0)
                               : a.select(1, 1) * 2 * (p.select(1, h - 1) > least) *
                                     p.select(1, h - 1) / (1 - least);
    return standard_head(x, h, ops::kNoWindow) * gate.unsqueeze(1);
  }

  Tensor latent_head(const Tensor& x, int h) const {
    const Tensor q = linear("query", x);
    const Tensor down = linear("down", x);
    const Tensor c = rms(down.slice(1, 2)) * w("gain");
    return softmax_head({at::cat({head(q.slice(1, 8), h), rope(head(q.slice(1, 0, 8), h))}, 1),
                         at::cat({head(c.mm(w("key_up").t()), h), rope(down.slice(1, 0, 2))}, 1),
                         head(c.mm(w("value_up").t()), h), 1},
                        mask());
  }

  Tensor kimi_head(const Tensor& x, int h) const {
    const Tensor channels = at::constant_pad_nd(linear("query_key_value", x).t(), {3, 0});
    const auto qkv = thirds(at::silu(at::conv1d(channels, w("convolution").flip(1).unsqueeze(1), {},
                                                1, at::IntArrayRef{0}, 1, 76)
                                         .t()));
    const auto unit = [](const Tensor& rows) {
      return rows / (rows.pow(2).sum(1, true) + 1e-6).sqrt();
    };
    const Tensor g = -w("log_rates")[h].exp() *
                     at::softplus(head(linear("decay_up", linear("decay_down", x)), h) - 3);
    const Tensor o = delta_head({unit(head(qkv[0], h)), unit(head(qkv[1], h)), head(qkv[2], h), g,
                                 head(linear("strength", x), h).sigmoid()});
    return rms(o) * w("gain") * head(linear("gate_up", linear("gate_down", x)), h).sigmoid();
  }

  Tensor one_head(const Tensor& x, int h) const {
    const Mechanism mechanism = mechanism_at(options, site);
    if (mechanism == Mechanism::routed) return routed_head(x, h);
    if (mechanism == Mechanism::latent) return latent_head(x, h);
    if (mechanism == Mechanism::delta) return kimi_head(x, h);
    const bool is_local =
        mechanism == Mechanism::window || (mechanism == Mechanism::local_global && h < 2);
    return standard_head(x, h, is_local ? 2 : ops::kNoWindow);
  }

  Tensor by_equations(const Tensor& x) const {
    return linear("output",
                  at::cat({one_head(x, 0), one_head(x, 1), one_head(x, 2), one_head(x, 3)}, 1));
  }
};

OneLayer any_layer() {
  const Mechanism mechanism =
      GENERATE(Mechanism::standard, Mechanism::window, Mechanism::local_global, Mechanism::routed,
               Mechanism::latent, Mechanism::delta);
  const Place place = GENERATE(Place::encoder, Place::decoder);
  UNSCOPED_INFO(name_of(mechanism));
  return {mechanism, mechanism == Mechanism::delta ? Place::decoder : place};
}

int64_t bytes_after(Mechanism mechanism, int steps) {
  ModelOptions options = odd_model();
  options.decoder_attention = {mechanism};
  const Transformer model(options, {9, 9}, noisy_weights(1), {.storage = ops::Storage::packed});
  const Tensor token = at::tensor({int64_t{3}});
  const Encoded source = model.encode({token, Sequences({1}, at::kCPU)}, Mode::inference);
  DecodingState state;
  for (int step = 0; step < steps; ++step)
    model.decode_step(token, step == 0 ? &source : nullptr, state);
  return state.bytes_of_row(0);
}

}  // namespace

TEST_CASE("each mechanism equals its equations") {
  const OneLayer layer = any_layer();
  const std::vector<int64_t> lengths{1, 37, 2, 9};
  const Tensor x = at::randn({49, layer.options.d_model}, at::kDouble);
  std::vector<Tensor> expected;
  for (const Tensor& sentence : x.split_with_sizes(lengths))
    expected.push_back(layer.by_equations(sentence));
  check_close(layer.run(x, Sequences(lengths, at::kCPU)), at::cat(expected),
              1e-6);  // angles are fp32
}

TEST_CASE("each mechanism's gradients equal finite differences") {
  const OneLayer layer = any_layer();
  const Sequences sequences({3, 8}, at::kCPU);
  const Tensor x = at::randn({11, layer.options.d_model}, at::kDouble).requires_grad_();
  const Tensor weighting = at::randn_like(x);
  const auto objective = [&] {
    Hooks hooks;
    Tensor total = (layer.run(x, sequences, &hooks) * weighting).sum();
    for (const Tensor& loss : hooks.losses) total = total + 100 * loss;
    return total;
  };
  objective().backward();
  std::vector<Tensor> inputs{x};
  for (const Parameter& parameter : layer.parameters) inputs.push_back(parameter.value);
  for (const Tensor& input : inputs) {
    constexpr double kStep = 1e-6;
    const Tensor direction = at::randn_like(input);
    const auto after_moving = [&](double distance) {
      input.detach().add_(direction, distance);
      return objective().detach();
    };
    const Tensor ahead = after_moving(kStep);
    const Tensor behind = after_moving(-2 * kStep);
    after_moving(kStep);
    check_close((input.grad() * direction).sum(), (ahead - behind) / (2 * kStep), 1e-5);
  }
}

TEST_CASE("each mechanism shows weights that add up to 1 over what a token can see") {
  const OneLayer layer = any_layer();
  Hooks hooks;
  hooks.weights[layer.site];
  layer.run(at::randn({11, layer.options.d_model}, at::kDouble), Sequences({3, 8}, at::kCPU),
            &hooks);
  const Tensor& weights = hooks.weights[layer.site];
  check_close(weights[0].slice(1, 0, 3).slice(2, 0, 3).sum(2), at::ones({4, 3}));
  check_close(weights[1].sum(2), at::ones({4, 8}));
  CHECK(weights[1].triu(1).any().item<bool>() == (layer.site.place == Place::encoder));
  const Mechanism name = layer.options.encoder_attention.front();
  CHECK(weights[1][0].tril(-3).any().item<bool>() ==
        (name != Mechanism::window && name != Mechanism::local_global));
  CHECK(weights[1][3].tril(-3).any().item<bool>() == (name != Mechanism::window));
}

TEST_CASE("the balance loss is least when the routed heads share the tokens") {
  const OneLayer layer(Mechanism::routed, Place::encoder);
  const Tensor x = at::randn({400, layer.options.d_model}, at::kDouble);
  const auto loss = [&] {
    Hooks hooks;
    layer.run(x, Sequences({400}, at::kCPU), &hooks);
    return hooks.losses.at(0).item<double>() / layer.options.balance_loss;
  };
  CHECK(std::abs(loss() - 2) < 0.1);  // K
  layer.w("router.bias").detach()[1] = -50;
  CHECK(std::abs(loss() - 3) < 1e-6);  // E
}

TEST_CASE("a row's cache holds what its mechanism promises") {
  constexpr int64_t kOfThreeLayers = 3 * sizeof(float);
  CHECK(bytes_after(Mechanism::standard, 40) == kOfThreeLayers * 40 * 3 * (5 + 9));
  CHECK(bytes_after(Mechanism::window, 40) == bytes_after(Mechanism::standard, 9));
  CHECK(bytes_after(Mechanism::latent, 40) == kOfThreeLayers * 40 * (6 + 2));
  CHECK(bytes_after(Mechanism::delta, 40) == bytes_after(Mechanism::delta, 1));
}

}  // namespace tolk::test
