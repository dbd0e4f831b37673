#pragma once

#include "train/validator.h"

namespace tolk {

constexpr int kTrialSamples = 16;

// What try_mbr() costs, in sentences of a validation with `sentences`.
int mbr_trial_cost(int sentences);

// Only a weak model gains, whose likeliest translations are short or repeat themselves.
bool is_mbr_worth_trying(const Config& config, const TrainingData& data,
                         const ValidationScores& score);

// The run's own decoding options, or minimum Bayes risk decoding if these weights score better so.
DecodingOptions try_mbr(const NamedTensors& weights, Config config, const TrainingData& data,
                        const std::function<bool()>& should_stop);

}  // namespace tolk
