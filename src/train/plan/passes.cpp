#include "train/plan/passes.h"

#include <algorithm>

namespace tolk {
namespace {

// With fewer, packing the weights and summing the groups' gradients cost more than a tenth.
constexpr int kTokensWorthAGroup = 512;
// More would keep a CPU no busier, and only take memory.
constexpr int kMostOnCpu = 2048;
// A wide model's operations are worth dividing, and its gradients are too large to copy often.
constexpr int kWidthWorthAThread = 256;

int divide_up(int total, int parts) { return ((total - 1) / parts) + 1; }

}  // namespace

Passes plan_passes(const TrainingOptions& options, int d_model, Workers workers) {
  const int copies = options.r_drop > 0 ? 2 : 1;
  const int share = divide_up(options.batch_tokens, workers.ranks);
  const bool is_set = options.micro_batch_tokens > 0;
  const int at_once = is_set ? std::min(share, options.micro_batch_tokens) : share;
  if (!workers.on_cpu) return {1, at_once};

  const int speed = options.precision == Precision::bf16 ? 2 : 1;
  int groups = std::min(options.thread_groups, workers.threads);
  if (groups == 0) {
    const int most = std::max(1, at_once / (kTokensWorthAGroup / copies));
    const int size =
        std::max(divide_up(workers.threads, most), d_model / (kWidthWorthAThread * speed));
    groups = std::max(1, workers.threads / size);
  }
  const int enough = std::min(kMostOnCpu, kTokensWorthAGroup * (workers.threads / groups)) / copies;
  const int tokens = divide_up(at_once, groups);
  return {groups, is_set ? tokens : std::min(tokens, enough)};
}

}  // namespace tolk
