#include "train/validator.h"

#include <cmath>

#include "base/log.h"
#include "corpus/directions.h"
#include "metrics/summary.h"
#include "ops/runtime.h"
#include "text/language_tags.h"
#include "translate/pair_scores.h"

namespace tolk {

ModelConfig model_config_of(const Config& config) {
  ModelConfig stored;
  stored.src_lang = config.data.src_lang;
  stored.tgt_lang = config.data.tgt_lang;
  if (const auto directions = directions_of(config.data); directions.size() > 1) {
    for (const auto& [source, target] : directions)
      stored.language_pairs +=
          fmt::format("{}{}>{}", stored.language_pairs.empty() ? "" : " ", source, target);
  }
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
  for (const auto& [source, target, languages] : text) {
    if (!sampler.takes_next()) continue;
    auto set = std::ranges::find(sets_, languages, &Set::languages);
    if (set == sets_.end()) set = sets_.insert(set, {languages});
    set->sources.push_back(source);
    set->references.push_back(target);
  }
  for (Set& set : sets_) {
    const std::string tag = tag_of(set.languages, config.data, tokenizers_.source());
    for (std::string& source : set.sources)
      source = with_language_tag(tokenizers_.source(), tag, source);
    set.pairs = encode_pairs(tokenizers_, set.sources, set.references);
  }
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
  const TextTranslator translator(model, tokenizers_, config_);
  const auto count = static_cast<double>(sets_.size());
  Validation mean;
  for (const Set& set : sets_) {
    const std::optional<Validation> one = score(set, translator, should_stop);
    if (!one) return std::nullopt;
    for (const auto field :
         {&Validation::loss, &Validation::bleu, &Validation::chrf, &Validation::length_ratio})
      mean.*field += (*one).*field / count;
    if (keeps_counts_)
      mean.bleu_counts.insert(mean.bleu_counts.end(), one->bleu_counts.begin(),
                              one->bleu_counts.end());
    if (count > 1)
      mean.by_pair.emplace_back(set.languages.source + '-' + set.languages.target, *one);
  }
  return mean;
}

std::optional<Validation> Validator::score(const Set& set, const TextTranslator& translator,
                                           const std::function<bool()>& should_stop) {
  // BLEU counts every line; the loss leaves out what the model cannot hold.
  const double loss = cross_entropy(score_pairs(translator.ensemble(), set.pairs));
  if (!std::isfinite(loss)) {
    log::warn("the validation loss is not finite, so these weights are passed over");
    return std::nullopt;
  }

  const size_t lines_between_checks = translator.ensemble().device().is_cpu() ? 256 : 4096;
  std::vector<std::string> hypotheses;
  while (hypotheses.size() < set.sources.size()) {
    if (should_stop()) return std::nullopt;
    const auto rest = std::span(set.sources).subspan(hypotheses.size());
    for (auto& line :
         translator.translate(rest.first(std::min(rest.size(), lines_between_checks)))) {
      hypotheses.push_back(std::move(line));
    }
  }
  Summary summary = summarize(hypotheses, set.references, set.languages.target);
  return Validation{{loss, summary.bleu, summary.chrf, summary.length_ratio},
                    std::move(summary.bleu_counts)};
}

}  // namespace tolk
