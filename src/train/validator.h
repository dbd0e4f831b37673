#pragma once

#include <functional>
#include <optional>

#include "corpus/training_data.h"
#include "metrics/metric.h"
#include "store/history.h"
#include "translate/pair_batches.h"
#include "translate/text_translator.h"

namespace tolk {

// Of several language pairs, the mean of their scores.
struct Validation : ValidationScores {
  std::vector<metrics::Counts> bleu_counts{};  // of each sentence, in fine-tuning
  std::vector<std::pair<std::string, ValidationScores>> by_pair{};  // if there are several
};

ModelConfig model_config_of(const Config& config);

// Scores weights on a sample of `text`, exactly as `tolk evaluate` would.
class Validator {
 public:
  Validator(const ParallelText& text, Tokenizers tokenizers, const Config& config);

  bool has_data() const { return !sets_.empty(); }

  // Nothing if there is no data, the loss is not finite, or `should_stop` says so on the way.
  std::optional<Validation> run(const NamedTensors& weights,
                                const std::function<bool()>& should_stop) const;

 private:
  struct Set {
    Languages languages;
    std::vector<std::string> sources{};  // with their language tags
    std::vector<std::string> references{};
    std::vector<TokenPair> pairs{};
  };

  static std::optional<Validation> score(const Set& set, const TextTranslator& translator,
                                         const std::function<bool()>& should_stop);

  ModelConfig config_;
  Tokenizers tokenizers_;
  bool keeps_counts_;
  std::vector<Set> sets_;
};

}  // namespace tolk
