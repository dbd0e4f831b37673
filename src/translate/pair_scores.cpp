#include "translate/pair_scores.h"

#include "model/packing.h"

namespace tolk {

std::vector<PairScore> score_pairs(const Ensemble& ensemble, const Tokenizers& tokenizers,
                                   std::span<const std::string> sources,
                                   std::span<const std::string> targets) {
  const c10::InferenceMode without_autograd;
  constexpr size_t kTokensPerPass = 1024;
  std::vector<PairScore> scores(sources.size());
  for (size_t next = 0; next < sources.size();) {
    std::vector<size_t> indices;
    std::vector<Tokens> from;
    std::vector<Tokens> to;
    for (size_t tokens = 0; next < sources.size() && tokens < kTokensPerPass; ++next) {
      Tokens source = tokenizers.source().encode(sources[next]);
      Tokens target = tokenizers.target().encode(targets[next]);
      const size_t longer = std::max(source.size(), target.size());
      if (std::cmp_greater(longer, ensemble.max_length())) continue;
      tokens += longer + 1;
      indices.push_back(next);
      from.push_back(std::move(source));
      to.push_back(std::move(target));
    }
    if (indices.empty()) continue;
    const TokenBatch labels = pack_with_eos(*ensemble.models.front(), {to.begin(), to.end()});
    const Tensor log_probs =
        ensemble.logits_along({from.begin(), from.end()}, {to.begin(), to.end()})
            .log_softmax(1)
            .gather(1, labels.tokens.unsqueeze(1))
            .to(at::kCPU, at::kDouble);
    for (int64_t i = 0; i < std::ssize(indices); ++i) {
      const int64_t length = labels.sequences.length(i);
      scores[indices[i]] = {
          log_probs.narrow(0, labels.sequences.offset(i), length).sum().item<double>(), length};
    }
  }
  return scores;
}

double cross_entropy(std::span<const PairScore> scores) {
  PairScore total;
  for (const PairScore& score : scores) {
    total.log_prob += score.log_prob;
    total.tokens += score.tokens;
  }
  return -total.log_prob / static_cast<double>(std::max<int64_t>(total.tokens, 1));
}

}  // namespace tolk
