#include <cmath>

#include "model/decoding_state.h"
#include "model/embedding.h"
#include "model/multi_head.h"
#include "model/variants/variants.h"

namespace tolk {
namespace {

// Multi-head latent attention (DeepSeek-V2). A token's keys and values all derive from one short
// vector c, and its position is in one rotary key that the heads share.
class LatentAttention final : public Attention {
 public:
  LatentAttention(const Scope& scope, const ModelOptions& options, Site site)
      : heads_(options, site),
        latent_(options.latent_width > 0 ? options.latent_width : (options.d_model + 3) / 4),
        rotary_(int64_t{2} * std::max(1, options.key_width() / 4)),
        query_(scope / "query", options, options.d_model,
               (heads_.count * rotary_) + heads_.key_width),
        down_(scope / "down", options, options.d_model, rotary_ + latent_),
        norm_{.gain = scope.add("gain", {latent_}, Role::gain), .style = {NormKind::rms}},
        key_up_(scope.add("key_up", {heads_.key_width, latent_}, Role::matrix)),
        value_up_(scope.add("value_up", {heads_.value_width, latent_}, Role::matrix)),
        output_(scope / "output", options, heads_.value_width, options.d_model),
        rope_table_(scope.constant([&] { return rope_table(options.max_positions, rotary_); })) {}

  Tensor attend(const Tensor& x, const Context& context) const override {
    const Tensor rope_angles = at::embedding(rope_table_, context.positions);
    const auto q = context.backend.rope(query_(x), rope_angles, heads_.count)
                       .split_with_sizes({heads_.count * rotary_, heads_.key_width}, 1);
    const auto down =
        context.backend.rope(down_(x), rope_angles, 1).split_with_sizes({rotary_, latent_}, 1);
    const Parts parts{by_head(q[1]), by_head(q[0]), norm_(down[1]), down[0]};
    const Tensor mixed =
        context.state != nullptr ? from_cache(parts, context) : expanded(parts, context);
    return output_(context.gated(heads_.site, mixed));
  }

 private:
  struct Parts {
    Tensor queries;         // [tokens, heads, d_k]
    Tensor rotary_queries;  // [tokens, heads, rotary]
    Tensor latents;         // [tokens, latent]
    Tensor rotary_keys;     // [tokens, rotary]
  };

  Tensor by_head(const Tensor& x, int64_t dimension = 1) const {
    return x.unflatten(dimension, {heads_.count, -1});
  }

  Tensor expanded(const Parts& parts, const Context& context) const {
    const auto up = [&](const Tensor& matrix) {
      return context.backend.linear(parts.latents, matrix, {}, ops::Activation::none);
    };
    const Tensor shared = parts.rotary_keys.unsqueeze(1).expand_as(parts.rotary_queries);
    const ops::AttentionInputs inputs{
        heads_.prepare(at::cat({parts.queries, parts.rotary_queries}, 2).flatten(1)),
        at::cat({by_head(up(key_up_)), shared}, 2).flatten(1), up(value_up_), heads_.count};
    return context.attend(heads_.site, inputs, *context.sequences, heads_.mask());
  }

  // q·(W c) is (Wᵀq)·c, and Σ p W c is W Σ p c, so the cache is never expanded.
  Tensor from_cache(const Parts& parts, const Context& context) const {
    const auto for_each_head = [](const Tensor& x, const Tensor& matrices) {
      return x.type_as(matrices).transpose(0, 1).bmm(matrices).transpose(0, 1);
    };
    const Tensor absorbed = for_each_head(parts.queries, by_head(key_up_, 0));
    // Attention divides by the root of the width that it sees.
    const auto width =
        static_cast<double>(heads_.scales_scores ? parts.queries.size(2) + rotary_ : 1);
    const Tensor queries = at::cat({absorbed, parts.rotary_queries}, 2).flatten(1) *
                           std::sqrt(static_cast<double>(latent_ + rotary_) / width);
    const Tensor mixed = context.state->attend_to_shared_past(
        this,
        {queries, at::cat({parts.latents, parts.rotary_keys}, 1), parts.latents, heads_.count});
    return for_each_head(by_head(mixed), by_head(value_up_, 0).mT()).flatten(1);
  }

  Heads heads_;
  int64_t latent_;
  int64_t rotary_;
  Linear query_;  // all heads' rotary parts, and then the rest
  Linear down_;   // the rotary key, and then c
  ops::Norm norm_;
  Tensor key_up_;
  Tensor value_up_;
  Linear output_;
  Tensor rope_table_;
};

}  // namespace

std::unique_ptr<Attention> make_latent_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site) {
  return std::make_unique<LatentAttention>(scope, options, site);
}

}  // namespace tolk
