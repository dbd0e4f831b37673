#include "train/validator.h"

#include <cmath>
#include "corpus/batches.h"
#include "decode/translator.h"
#include "metrics/summary.h"
#include "train/batch_loss.h"

namespace tolk {
namespace {

double mean_cross_entropy(const Transformer& model,
                          const std::vector<std::pair<Tokens, Tokens>>& pairs) {
  constexpr int kTokensPerPass = 1024;
  const at::NoGradGuard without_autograd;
  std::vector<Example> examples;
  int64_t tokens = 0;
  for (const auto& [source, target] : pairs)
    tokens += examples.emplace_back(source, target).target_tokens();
  double sum = 0;
  for (const auto part : split_by_tokens(examples, kTokensPerPass)) {
    sum += batch_loss(model, part, Mode::inference, {}).cross_entropy.item<double>();
  }
  return sum / static_cast<double>(std::max<int64_t>(tokens, 1));
}

}  // namespace

ModelConfig model_config_of(const Config& config) {
  ModelConfig stored;
  stored.src_lang = config.data.src_lang;
  stored.tgt_lang = config.data.tgt_lang;
  stored.model = config.model;
  stored.decoding = config.decoding;
  return stored;
}

Validator::Validator(const TrainingData& data, const Config& config)
    : config_(model_config_of(config)), tokenizers_(data.tokenizers) {
  const int limit = config.training.valid_sentences;
  Sampler sampler(data.valid.size(), limit > 0 ? limit : data.valid.size(), 0);
  for (const auto& [source, target] : data.valid) {
    if (!sampler.takes_next()) continue;
    sources_.push_back(source);
    references_.push_back(target);
    // BLEU counts every line; the loss leaves out what the model cannot hold.
    std::pair tokens(tokenizers_.source().encode(source), tokenizers_.target().encode(target));
    if (std::max(std::ssize(tokens.first), std::ssize(tokens.second)) <
        config.model.max_positions) {
      encoded_.push_back(std::move(tokens));
    }
  }
}

std::optional<Validation> Validator::run(const NamedTensors& weights,
                                         const std::function<bool()>& should_stop) const {
  if (!has_data() || should_stop()) return std::nullopt;
  const auto model = std::make_shared<const Transformer>(
      config_.model, tokenizers_.sizes(),
      [&](const std::string& name, at::IntArrayRef, Role) { return weights.at(name).detach(); });
  const double loss = mean_cross_entropy(*model, encoded_);
  if (!std::isfinite(loss)) return std::nullopt;

  constexpr size_t kLinesBetweenChecks = 256;
  const Translator translator(model, tokenizers_, config_);
  std::vector<std::string> hypotheses;
  while (hypotheses.size() < sources_.size()) {
    if (should_stop()) return std::nullopt;
    const auto rest = std::span(sources_).subspan(hypotheses.size());
    for (auto& line :
         translator.translate(rest.first(std::min(rest.size(), kLinesBetweenChecks)))) {
      hypotheses.push_back(std::move(line.text));
    }
  }
  const Summary summary = summarize(hypotheses, references_, config_.tgt_lang);
  return Validation{loss, summary.bleu, summary.chrf, summary.length_ratio};
}

}  // namespace tolk
