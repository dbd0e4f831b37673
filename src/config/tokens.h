#pragma once

#include <cstdint>
#include <vector>

// What the model and the search need to know of a tokenizer.
namespace tolk {

using Token = int32_t;
using Tokens = std::vector<Token>;

// The same in the source's vocabulary and the target's.
struct SpecialTokens {
  Token unk = 0;
  Token bos = 1;  // the decoder's first input
  Token eos = 2;

  bool contains(Token token) const { return token == unk || token == bos || token == eos; }
};

struct Vocabularies {
  int source_size;
  int target_size;
  SpecialTokens special{};
  Tokens prompt{};  // ModelOptions::prompt, in the source's
};

}  // namespace tolk
