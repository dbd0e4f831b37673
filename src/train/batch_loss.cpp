#include "train/batch_loss.h"

#include "translate/pair_batches.h"

namespace tolk {

ops::Loss batch_loss(const Transformer& model, std::span<const Example> examples, Mode mode,
                     const ops::LossOptions& options) {
  const int passes = options.r_drop > 0 ? 2 : 1;
  PairBatch batch;
  for (int pass = 0; pass < passes; ++pass) batch.append(examples);
  const auto& [sources, targets] = batch;
  Hooks hooks;
  const Tensor states = teacher_force(model, sources, targets, mode, &hooks);
  ops::Loss loss = model.loss(states, pack_with_eos(model, targets).tokens, options);
  for (const Tensor& extra : hooks.losses) loss.objective = loss.objective + extra * states.size(0);
  return {.objective = loss.objective / passes, .cross_entropy = loss.cross_entropy / passes};
}

}  // namespace tolk
