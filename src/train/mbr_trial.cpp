#include "train/mbr_trial.h"

#include "base/log.h"

namespace tolk {
namespace {

constexpr int kMostTrialSentences = 200;
constexpr size_t kLeastTrialSentences = 50;
constexpr double kBleuOfAWeakModel = 25;

}  // namespace

int mbr_trial_cost(int sentences) {
  constexpr int kCostOfBoth = 6;  // against a beam of 4
  return kCostOfBoth * std::min(sentences, kMostTrialSentences);
}

bool is_mbr_worth_trying(const Config& config, const TrainingData& data,
                         const ValidationScores& score) {
  return config.training.try_mbr && config.decoding.sampling_temperature() == 0 &&
         score.bleu < kBleuOfAWeakModel && data.valid.size() >= kLeastTrialSentences;
}

DecodingOptions try_mbr(const NamedTensors& weights, Config config, const TrainingData& data,
                        const std::function<bool()>& should_stop) {
  DecodingOptions own = config.decoding;
  config.training.valid_sentences = kMostTrialSentences;
  const auto before = Validator(data.valid, data.tokenizers, config).run(weights, should_stop);
  config.decoding.mbr_samples = kTrialSamples;
  const auto after = Validator(data.valid, data.tokenizers, config).run(weights, should_stop);
  if (!before || !after) return own;
  // It aims at chrF, and is over twice as slow, so that must gain clearly more than BLEU loses.
  constexpr double kLeastGain = 1;
  const bool is_better = after->chrf + after->bleu > before->chrf + before->bleu + kLeastGain;
  log::info(
      "With decoding.mbr_samples={}, chrF goes from {:.2f} to {:.2f} and BLEU from {:.2f} to "
      "{:.2f}, so the model {}",
      kTrialSamples, before->chrf, after->chrf, before->bleu, after->bleu,
      is_better ? "has that; --beam 4 turns it off" : "keeps beam search");
  return is_better ? config.decoding : own;
}

}  // namespace tolk
