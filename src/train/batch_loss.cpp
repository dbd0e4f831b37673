#include "train/batch_loss.h"

#include <ATen/CPUGeneratorImpl.h>

#include "translate/pair_batches.h"

namespace tolk {
namespace {

// Of one side. R-Drop's second pass comes after all of the first.
ops::RowsInBatch locate_rows(std::span<const Example> part, std::span<const Example> whole,
                             int passes, int64_t (Example::*tokens_of)() const,
                             const at::Generator& generator) {
  const auto count = [&](std::span<const Example> examples) {
    int64_t tokens = 0;
    for (const Example& example : examples) tokens += (example.*tokens_of)();
    return tokens;
  };
  const int64_t first = count({whole.data(), part.data()});
  const int64_t total = count(whole);
  const Tensor of_passes = total * at::arange(passes).unsqueeze(1);
  return {generator, (of_passes + at::arange(first, first + count(part))).flatten(),
          passes * total};
}

}  // namespace

ops::Loss batch_loss(const Transformer& model, std::span<const Example> examples, Mode mode,
                     const ops::LossOptions& options, const WholeBatch* whole,
                     const OutputSample* sample) {
  const int passes = options.r_drop > 0 ? 2 : 1;
  PairBatch batch;
  for (int pass = 0; pass < passes; ++pass) batch.append(examples);
  const auto& [sources, targets] = batch;
  Hooks hooks;
  ops::RowsInBatch source_rows;
  ops::RowsInBatch target_rows;
  if (whole != nullptr) {
    const at::Generator generator = at::detail::createCPUGenerator(whole->seed);
    source_rows =
        locate_rows(examples, whole->examples, passes, &Example::source_tokens, generator);
    target_rows =
        locate_rows(examples, whole->examples, passes, &Example::target_tokens, generator);
    hooks.source_rows = &source_rows;
    hooks.target_rows = &target_rows;
  }
  const Tensor states = teacher_force(model, sources, targets, mode, &hooks);
  ops::Loss loss = model.loss(states, pack_with_eos(model, targets).tokens, options, sample);
  for (const Tensor& extra : hooks.losses) loss.objective = loss.objective + extra * states.size(0);
  return {.objective = loss.objective / passes, .cross_entropy = loss.cross_entropy / passes};
}

}  // namespace tolk
