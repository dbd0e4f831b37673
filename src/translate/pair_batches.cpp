#include "translate/pair_batches.h"

#include "corpus/batches.h"
#include "text/punctuation.h"

namespace tolk {

std::vector<TokenPair> encode_pairs(const Tokenizers& tokenizers,
                                    std::span<const std::string> sources,
                                    std::span<const std::string> targets) {
  std::vector<TokenPair> pairs(sources.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {encode_as_model_reads(tokenizers.source(), sources[i]),
                encode_as_model_reads(tokenizers.target(), targets[i])};
  }
  return pairs;
}

void PairBatch::append(std::span<const Example> examples) {
  for (const auto& [source, target] : examples) {
    sources.push_back(source);
    targets.push_back(target);
  }
}

std::vector<PairBatch> in_batches(std::span<const Example> examples) {
  constexpr int64_t kBatchTokens = 1024;
  std::vector<PairBatch> batches;
  for (const auto run : split_by_tokens(examples, kBatchTokens)) batches.emplace_back().append(run);
  return batches;
}

}  // namespace tolk
