#pragma once

#include "ops/sequences.h"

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

// What a layer needs to know besides its input. Training and step-by-step decoding differ only in
// this, so both run the same layers.
struct Context {
  double dropout = 0;
  double word_dropout = 0;
  // In a pass over whole sentences: where they lie in the input.
  const Sequences* sequences = nullptr;
  // In the decoder: the sources. In a decoding step, only those that join at this step, if any.
  const Encoded* source = nullptr;
  // In a decoding step, where the input is one token for each row: all that came before.
  DecodingState* state = nullptr;
  // With rotary positions: each token's angles, as ops::rotate takes them.
  Tensor turns{};
};

}  // namespace tolk
