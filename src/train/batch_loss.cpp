#include "train/batch_loss.h"

#include "decode/packing.h"

namespace tolk {

ops::Loss batch_loss(const Transformer& model, std::span<const Example> examples, Mode mode,
                     const ops::LossOptions& options) {
  const int passes = options.r_drop > 0 ? 2 : 1;
  std::vector<std::span<const Token>> sources;
  std::vector<std::span<const Token>> targets;
  for (int pass = 0; pass < passes; ++pass) {
    for (const Example& example : examples) {
      sources.push_back(example.source);
      targets.push_back(example.target);
    }
  }
  const at::Device device = model.device();
  const Encoded encoded = model.encode(pack(sources, Mark::end, device), mode);
  const Tensor states = model.decode(pack(targets, Mark::start, device), encoded, mode);
  const ops::Loss loss = model.loss(states, pack(targets, Mark::end, device).tokens, options);
  return {.objective = loss.objective / passes, .cross_entropy = loss.cross_entropy / passes};
}

}  // namespace tolk
