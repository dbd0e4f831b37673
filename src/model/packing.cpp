#include "model/packing.h"

namespace tolk {
namespace {

enum class Added { bos, eos };

TokenBatch pack(const Transformer& model, const TokenSpans& sentences, Added added) {
  std::vector<int64_t> tokens;
  std::vector<int64_t> lengths;
  for (const auto sentence : sentences) {
    if (added == Added::bos) tokens.push_back(model.special_tokens().bos);
    tokens.insert(tokens.end(), sentence.begin(), sentence.end());
    if (added == Added::eos) tokens.push_back(model.special_tokens().eos);
    lengths.push_back(std::ssize(sentence) + 1);
  }
  return {index_tensor(tokens, model.device()), Sequences(lengths, model.device())};
}

}  // namespace

TokenBatch pack_with_eos(const Transformer& model, const TokenSpans& sentences) {
  return pack(model, sentences, Added::eos);
}

Tensor teacher_force(const Transformer& model, const TokenSpans& sources, const TokenSpans& targets,
                     Mode mode, Hooks* hooks) {
  const Encoded encoded = model.encode(pack_with_eos(model, sources), mode, hooks);
  return model.decode(pack(model, targets, Added::bos), encoded, mode, hooks);
}

}  // namespace tolk
