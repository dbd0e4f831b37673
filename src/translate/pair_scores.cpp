#include "translate/pair_scores.h"

namespace tolk {

std::vector<PairScore> score_pairs(const Ensemble& ensemble, std::span<const TokenPair> pairs) {
  const c10::InferenceMode without_autograd;
  std::vector<PairScore> scores(pairs.size());
  std::vector<Example> examples;
  std::vector<PairScore*> of_examples;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (std::cmp_greater(pairs[i].longer_side(), ensemble.max_length())) continue;
    examples.push_back({pairs[i].source, pairs[i].target});
    of_examples.push_back(&scores[i]);
  }
  auto score = of_examples.begin();
  for (const auto& [sources, targets] : in_batches(examples)) {
    const auto [labels, sequences] = pack_with_eos(*ensemble.models.front(), targets);
    const Tensor log_probs = ensemble.logits_along(sources, targets)
                                 .log_softmax(1)
                                 .gather(1, labels.unsqueeze(1))
                                 .to(at::kCPU, at::kDouble);
    for (int64_t i = 0; i < sequences.count(); ++i) {
      const int64_t length = sequences.length(i);
      **score++ = {log_probs.narrow(0, sequences.offset(i), length).sum().item<double>(), length};
    }
  }
  return scores;
}

std::vector<PairScore> score_pairs(const TextTranslator& translator,
                                   std::span<const std::string> sources,
                                   std::span<const std::string> targets) {
  return score_pairs(translator.ensemble(),
                     encode_pairs(translator.tokenizers(), translator.with_language_tags(sources),
                                  translator.as_targets(targets, sources)));
}

double cross_entropy(std::span<const PairScore> scores) {
  PairScore total;
  for (const PairScore& score : scores) {
    total.log_prob += score.log_prob;
    total.tokens += score.tokens;
  }
  return -total.log_prob / static_cast<double>(std::max<int64_t>(total.tokens, 1));
}

std::optional<double> perplexity(std::span<const PairScore> scores) {
  if (std::ranges::all_of(scores, [](const PairScore& score) { return score.tokens == 0; }))
    return std::nullopt;
  return std::exp(cross_entropy(scores));
}

}  // namespace tolk
