#include "search/packing.h"

namespace tolk {

TokenBatch pack(const std::vector<std::span<const Token>>& sentences, Mark mark,
                at::Device device) {
  std::vector<int64_t> tokens;
  std::vector<int64_t> lengths;
  for (const auto sentence : sentences) {
    if (mark == Mark::start) tokens.push_back(Tokenizer::kStart);
    tokens.insert(tokens.end(), sentence.begin(), sentence.end());
    if (mark == Mark::end) tokens.push_back(Tokenizer::kEnd);
    lengths.push_back(std::ssize(sentence) + 1);
  }
  return {.tokens = index_tensor(tokens, device), .sequences = Sequences(lengths, device)};
}

Tensor whole_pass(const Transformer& model, const std::vector<std::span<const Token>>& sources,
                  const std::vector<std::span<const Token>>& targets, Mode mode, Hooks* hooks) {
  const Encoded encoded = model.encode(pack(sources, Mark::end, model.device()), mode, hooks);
  return model.decode(pack(targets, Mark::start, model.device()), encoded, mode, hooks);
}

}  // namespace tolk
