#pragma once

#include <functional>
#include <optional>

#include "corpus/training_data.h"
#include "metrics/metric.h"
#include "translate/pair_batches.h"

namespace tolk {

struct Validation {
  double loss = 0;  // cross-entropy for each target token, without smoothing
  double bleu = 0;
  double chrf = 0;
  double length_ratio = 0;
  std::vector<metrics::Counts> bleu_counts{};  // of each sentence, in fine-tuning

  // By BLEU, and by loss while BLEU cannot tell.
  bool beats(const Validation& other) const {
    return bleu != other.bleu ? bleu > other.bleu : loss < other.loss;
  }
};

ModelConfig model_config_of(const Config& config);

// Scores weights on a sample of `text`, exactly as `tolk evaluate` would.
class Validator {
 public:
  Validator(const ParallelText& text, Tokenizers tokenizers, const Config& config);

  bool has_data() const { return !sources_.empty(); }

  // Nothing if there is no data, the loss is not finite, or `should_stop` says so on the way.
  std::optional<Validation> run(const NamedTensors& weights,
                                const std::function<bool()>& should_stop) const;

 private:
  ModelConfig config_;
  Tokenizers tokenizers_;
  bool keeps_counts_;
  std::vector<std::string> sources_;
  std::vector<std::string> references_;
  std::vector<TokenPair> pairs_;
};

}  // namespace tolk
