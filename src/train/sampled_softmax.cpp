#include "train/sampled_softmax.h"

namespace tolk {
namespace {

// How often a batch has each subword on one side, by a sample of each corpus.
Tensor counts_in_a_batch(const TrainingData& data, int batch_tokens,
                         std::span<const Token> Example::* side) {
  constexpr size_t kPairsOfAPart = 100'000;
  const Vocabularies vocabularies = data.tokenizers.vocabularies();
  std::vector<double> counts(vocabularies.target_size);
  double source_tokens = 0;
  double target_tokens = 0;
  for (size_t part = 0; part < data.weights.size(); ++part) {
    const size_t end = data.train.part_end(part);
    const size_t stride = 1 + (data.train.part_size(part) / kPairsOfAPart);
    const double weight = data.weights[part] * static_cast<double>(stride);
    for (size_t i = end - data.train.part_size(part); i < end; i += stride) {
      const Example pair = data.train[i];
      for (const Token token : pair.*side) counts.at(token) += weight;
      counts.at(vocabularies.special.eos) += weight;
      source_tokens += weight * static_cast<double>(pair.source_tokens());
      target_tokens += weight * static_cast<double>(pair.target_tokens());
    }
  }
  return at::tensor(counts) * (batch_tokens / std::max(source_tokens, target_tokens));
}

// A subword is left out if the batch lacks it, as a Poisson count, and the sample does too.
Tensor corrections_for(const Tensor& counts, double share) {
  return -(1 - (1 - share) * (-counts).exp()).log().to(at::kFloat);
}

}  // namespace

SampledSoftmax::SampledSoftmax(const TrainingData& data, const TrainingOptions& options)
    : options_(options) {
  if (options.softmax_share == 1) return;
  const Tensor targets = counts_in_a_batch(data, options.batch_tokens, &Example::target);
  corrections_ = corrections_for(targets, options.softmax_share);
  if (options.two_way_steps == 0) return;
  const Tensor sources = counts_in_a_batch(data, options.batch_tokens, &Example::source);
  two_way_corrections_ = corrections_for((sources + targets) / 2, options.softmax_share);
}

std::optional<OutputSample> SampledSoftmax::draw(std::span<const Example> batch, int step,
                                                 const Transformer& model) const {
  if (!corrections_.defined()) return std::nullopt;
  std::vector<bool> is_target(corrections_.numel());
  is_target[model.special_tokens().eos] = true;
  for (const Example& pair : batch) {
    for (const Token token : pair.target) is_target[token] = true;
  }
  constexpr uint64_t kStream = 1ULL << 32;  // apart from the ranks' streams for dropout
  Random random = Random(options_.seed).fork(step).fork(kStream);
  std::vector<int64_t> tokens;
  std::vector<int64_t> places(is_target.size());
  for (size_t token = 0; token < is_target.size(); ++token) {
    if (!random.happens(options_.softmax_share) && !is_target[token]) continue;
    places[token] = std::ssize(tokens);
    tokens.push_back(static_cast<int64_t>(token));
  }
  const Tensor sample = index_tensor(tokens, at::kCPU);
  const Tensor& corrections = step <= options_.two_way_steps ? two_way_corrections_ : corrections_;
  return OutputSample{.tokens = send(sample, model.device()),
                      .corrections = send(corrections.index_select(0, sample), model.device()),
                      .places = index_tensor(places, model.device())};
}

}  // namespace tolk
