#include "train/validator.h"

#include <cmath>

#include "base/log.h"
#include "metrics/summary.h"
#include "ops/runtime.h"
#include "translate/pair_scores.h"
#include "translate/text_translator.h"

namespace tolk {

ModelConfig model_config_of(const Config& config) {
  ModelConfig stored;
  stored.src_lang = config.data.src_lang;
  stored.tgt_lang = config.data.tgt_lang;
  stored.model = config.model;
  stored.decoding = config.decoding;
  return stored;
}

Validator::Validator(const ParallelText& text, Tokenizers tokenizers, const Config& config)
    : config_(model_config_of(config)),
      tokenizers_(std::move(tokenizers)),
      keeps_counts_(!config.training.init.empty()) {
  config_.decoding.split_sentences = false;
  const int limit = config.training.valid_sentences;
  Sampler sampler(text.size(), limit > 0 ? limit : text.size(), 0);
  for (const auto& [source, target] : text) {
    if (!sampler.takes_next()) continue;
    sources_.push_back(source);
    references_.push_back(target);
  }
  pairs_ = encode_pairs(tokenizers_, sources_, references_);
}

std::optional<Validation> Validator::run(const NamedTensors& weights,
                                         const std::function<bool()>& should_stop) const {
  if (!has_data() || should_stop()) return std::nullopt;
  const at::Device device = weights.begin()->second.device();
  const Ensemble model{{std::make_shared<const Transformer>(
      config_.model, tokenizers_.vocabularies(config_.model.prompt), weights_from(weights),
      ops::BackendOptions{.device = device,
                          .precision = decoding_precision("auto", device),
                          .storage = ops::Storage::packed})}};
  // BLEU counts every line; the loss leaves out what the model cannot hold.
  const double loss = cross_entropy(score_pairs(model, pairs_));
  if (!std::isfinite(loss)) {
    log::warn("the validation loss is not finite, so these weights are passed over");
    return std::nullopt;
  }

  const size_t lines_between_checks = device.is_cpu() ? 256 : 4096;
  const TextTranslator translator(model, tokenizers_, config_);
  std::vector<std::string> hypotheses;
  while (hypotheses.size() < sources_.size()) {
    if (should_stop()) return std::nullopt;
    const auto rest = std::span(sources_).subspan(hypotheses.size());
    for (auto& line :
         translator.translate(rest.first(std::min(rest.size(), lines_between_checks)))) {
      hypotheses.push_back(std::move(line));
    }
  }
  Summary summary = summarize(hypotheses, references_, config_.tgt_lang);
  if (!keeps_counts_) summary.bleu_counts.clear();
  return Validation{loss, summary.bleu, summary.chrf, summary.length_ratio,
                    std::move(summary.bleu_counts)};
}

}  // namespace tolk
