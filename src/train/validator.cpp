#include "train/validator.h"

#include <cmath>
#include <limits>

#include "decode/translator.h"
#include "metrics/summary.h"
#include "train/batch_loss.h"

namespace tolk {
namespace {

double mean_cross_entropy(const Transformer& model, const EncodedCorpus& corpus) {
  constexpr int kTokensPerPass = 1024;
  const at::NoGradGuard without_autograd;
  std::vector<Example> examples;
  examples.reserve(corpus.size());
  for (size_t i = 0; i < corpus.size(); ++i) examples.push_back(corpus[i]);
  double sum = 0;
  for (const auto part : split_by_tokens(examples, kTokensPerPass)) {
    sum += batch_loss(model, part, Mode::inference, {}).cross_entropy.item<double>();
  }
  return sum / static_cast<double>(std::max<int64_t>(corpus.target_tokens(), 1));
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
    : config_(model_config_of(config)), tokenizer_(data.tokenizer) {
  const int limit = config.training.valid_sentences;
  const ParallelText pairs = sample_pairs(data.valid, limit > 0 ? limit : data.valid.size(), 0);
  for (const auto& [source, target] : pairs) {
    sources_.push_back(source);
    references_.push_back(target);
  }
  // BLEU counts every line; the loss leaves out what the model cannot hold.
  Drops unreported;
  encoded_ = encode_corpus(pairs, tokenizer_,
                           {config.model.max_positions - 1, std::numeric_limits<double>::max()},
                           unreported);
}

std::optional<Validation> Validator::run(const NamedTensors& weights,
                                         const std::function<bool()>& should_stop) const {
  if (!has_data() || should_stop()) return std::nullopt;
  const auto model = std::make_shared<const Transformer>(
      config_.model, tokenizer_.size(),
      [&](const std::string& name, at::IntArrayRef, Role) { return weights.at(name).detach(); });
  const double loss = mean_cross_entropy(*model, encoded_);
  if (!std::isfinite(loss)) return std::nullopt;

  constexpr size_t kLinesBetweenChecks = 256;
  const Translator translator(model, tokenizer_, config_);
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
