#pragma once

#include <map>

#include "config/sites.h"
#include "ops/backend.h"

namespace tolk {

class DecodingState;

// A packed batch of sentences.
struct TokenBatch {
  Tensor tokens;  // [tokens]
  Sequences sequences;
};

// The encoder's output.
struct Encoded {
  Tensor states;  // [source tokens, d_model]
  Sequences sequences;
};

// What each head's output is multiplied by: [heads], or under teacher forcing also [sentences,
// heads].
using HeadGates = std::map<Site, Tensor>;

// What a caller hands to the attention layers, and what it gets back from them.
struct Hooks {
  HeadGates gates;
  // Teacher forcing fills the entries that are there: [sentences, heads, queries, keys], padded.
  std::map<Site, Tensor> weights{};
  // What the mechanisms add to the objective, for each target token.
  std::vector<Tensor> losses{};
  // For dropout, if this pass is part of a batch.
  const ops::RowsInBatch* source_rows = nullptr;
  const ops::RowsInBatch* target_rows = nullptr;
};

// What a layer needs to know besides its input. Training and step-by-step decoding differ only in
// this, so both run the same layers.
struct Context {
  const ops::Backend& backend;
  ops::Dropout dropout{};
  ops::Dropout word_dropout{};
  Tensor positions{};  // [tokens]
  // In a pass over whole sentences: where they lie in the input.
  const Sequences* sequences = nullptr;
  // In the decoder: the sources. In a decoding step, only those that join at this step, if any.
  const Encoded* source = nullptr;
  // In a decoding step, where the input is one token for each row: the KV cache.
  DecodingState* state = nullptr;
  Hooks* hooks = nullptr;
  // With RoPE: each token's angles, as Backend::rope takes them.
  Tensor rope_angles{};
  // With relative positions or ALiBi: as in AttentionInputs, for all heads, pruned or not.
  Tensor distance_bias{};

  // Where to leave a site's attention weights, if they are wanted.
  Tensor* wanted_weights(Site site) const;
  // Over whole sentences, of which `keys` are those that are attended to.
  Tensor attend(Site site, const ops::AttentionInputs& inputs, const Sequences& keys,
                ops::Mask mask) const;
  // `heads` is [tokens, heads * d_v].
  Tensor gated(Site site, const Tensor& heads) const;
};

// [tokens, heads * d_v] times [tokens or 1, heads].
Tensor scale_heads(const Tensor& heads, const Tensor& factors);

}  // namespace tolk
