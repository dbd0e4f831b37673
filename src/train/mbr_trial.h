#pragma once

#include "train/validator.h"

namespace tolk {

// What try_mbr() costs, in sentences of a validation with `sentences`.
int mbr_trial_cost(int sentences);

// The decoding options for finished weights with this validation score: the run's own, or minimum
// Bayes risk decoding if that scores better. It may for a weak model, whose likeliest translations
// are short or repeat themselves.
DecodingOptions try_mbr(const NamedTensors& weights, const ValidationScores& score, Config config,
                        const TrainingData& data, const std::function<bool()>& should_stop);

}  // namespace tolk
