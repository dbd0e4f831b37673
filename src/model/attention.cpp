#include "model/attention.h"

#include "model/decoding_state.h"
#include "model/linear.h"
#include "ops/rotate.h"

namespace tolk {
namespace {

// MultiHead(Q, K, V) = Concat(head_1, ..., head_h) Wᴼ. The heads' projections lie side by side in
// one matrix, and keys beside values, since one large product is faster than many small ones.
struct Heads {
  int64_t count;
  int64_t key_width;    // h * d_k
  int64_t value_width;  // h * d_v

  explicit Heads(const ModelOptions& options)
      : count(options.heads),
        key_width(count * options.key_width()),
        value_width(count * options.value_width()) {}

  ops::AttentionInputs inputs(const Tensor& queries, const Tensor& keys_and_values) const {
    const auto parts = keys_and_values.split_with_sizes({key_width, value_width}, 1);
    return {.queries = queries, .keys = parts[0], .values = parts[1], .heads = count};
  }
};

// Queries, keys and values all come from x.
class SelfAttention final : public Attention {
 public:
  SelfAttention(const Scope& scope, const ModelOptions& options, ops::Mask mask)
      : heads_(options),
        mask_(mask),
        projection_(scope / "query_key_value", options.d_model,
                    (2 * heads_.key_width) + heads_.value_width),
        output_(scope / "output", heads_.value_width, options.d_model) {}

  Tensor attend(const Tensor& x, const Context& context) const override {
    Tensor projected = projection_(x);
    if (context.turns.defined())
      projected = ops::rotate(projected, context.turns, 2 * heads_.count);
    const int64_t width = heads_.key_width;
    if (context.state == nullptr) {
      const auto parts = projected.split_with_sizes({width, width, heads_.value_width}, 1);
      return output_(ops::attention({parts[0], parts[1], parts[2], heads_.count},
                                    *context.sequences, *context.sequences, mask_));
    }
    const SlotTable::Step& past = context.state->targets();
    const Tensor& cache = context.state->store(this, past, projected.slice(1, width));
    return output_(ops::cached_attention(heads_.inputs(projected.slice(1, 0, width), cache),
                                         past.slots, past.sequences));
  }

 private:
  Heads heads_;
  ops::Mask mask_;
  Linear projection_;
  Linear output_;
};

// Queries come from x, and keys and values from the encoder's output.
class CrossAttention final : public Attention {
 public:
  CrossAttention(const Scope& scope, const ModelOptions& options)
      : heads_(options),
        query_(scope / "query", options.d_model, heads_.key_width),
        key_value_(scope / "key_value", options.d_model, heads_.key_width + heads_.value_width),
        output_(scope / "output", heads_.value_width, options.d_model) {}

  Tensor attend(const Tensor& x, const Context& context) const override {
    const Encoded* source = context.source;
    if (context.state == nullptr) {
      return output_(ops::attention(heads_.inputs(query_(x), key_value_(source->states)),
                                    *context.sequences, source->sequences, ops::Mask::none));
    }
    const SlotTable::Step& sources = context.state->sources();
    if (source != nullptr) context.state->store(this, sources, key_value_(source->states));
    return output_(ops::cached_attention(heads_.inputs(query_(x), context.state->cache(this)),
                                         sources.slots, sources.sequences));
  }

 private:
  Heads heads_;
  Linear query_;
  Linear key_value_;
  Linear output_;
};

}  // namespace

std::unique_ptr<Attention> make_self_attention(const Scope& scope, const ModelOptions& options,
                                               ops::Mask mask) {
  return std::make_unique<SelfAttention>(scope, options, mask);
}

std::unique_ptr<Attention> make_cross_attention(const Scope& scope, const ModelOptions& options) {
  return std::make_unique<CrossAttention>(scope, options);
}

}  // namespace tolk
