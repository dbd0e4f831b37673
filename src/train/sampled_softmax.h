#pragma once

#include <optional>

#include "base/random.h"
#include "config/options.h"
#include "corpus/training_data.h"
#include "model/transformer.h"

namespace tolk {

// Sampled softmax (Bengio and Senécal 2008; Jean et al. 2015). A step's output layer has only the
// batch's own subwords and training.softmax_share of the others. Each logit is lowered by the log
// of its subword's chance to be there, so that the model still learns the full distribution.
class SampledSoftmax {
 public:
  SampledSoftmax() = default;  // the full softmax
  SampledSoftmax(const TrainingData& data, const TrainingOptions& options);

  // Nothing, for the full softmax.
  std::optional<OutputSample> draw(std::span<const Example> batch, int step,
                                   const Transformer& model) const;

 private:
  TrainingOptions options_;
  Tensor corrections_;          // [vocabulary]
  Tensor two_way_corrections_;  // while sources are targets too
};

}  // namespace tolk
