#pragma once

#include "heads/study.h"

namespace tolk {

struct PruningGoal {
  std::optional<double> share;     // of the heads that the model has now
  std::optional<double> max_loss;  // of BLEU
};

// Closes the gates of the least important heads, a few at a time, until either goal is reached.
// Each layer keeps a head.
HeadGates choose_heads(const Study& study, const PruningGoal& goal);

// The model without the heads whose gates are 0. Its output is that of the gated one.
std::pair<ModelOptions, NamedTensors> remove_heads(const Transformer& model,
                                                   const HeadGates& gates);

}  // namespace tolk
