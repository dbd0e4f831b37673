#include "translate/alignment.h"

#include <ATen/Parallel.h>

#include <numeric>

#include "translate/pair_batches.h"

namespace tolk {
namespace {

// [sentences, longest target, longest source]
Tensor mix_heads(const ModelProbe& probe, const PairBatch& batch) {
  Hooks hooks;
  for (const auto& [site, weights] : probe.alignment_heads()) hooks.weights[site];
  teacher_force(probe.model(), batch.sources, batch.targets, Mode::inference, &hooks);
  Tensor sum = at::zeros({});
  for (const auto& [site, weights] : probe.alignment_heads()) {
    // [2, sentences, steps, source tokens]
    const Tensor steps =
        at::tensordot(weights, hooks.weights[site].cpu(), {1}, {1}).slice(3, 0, -1);
    sum = sum + steps[0].slice(1, 0, -1) + steps[1].slice(1, 1);
  }
  return sum.nan_to_num(0);
}

}  // namespace

std::vector<SoftAlignment> align(const ModelProbe& probe, std::span<const Example> pairs) {
  if (pairs.empty()) return {};
  probe.alignment_heads();  // now, while it can have all the threads
  std::vector<size_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return pairs[i].target.size(); });
  std::vector<Example> sorted;
  sorted.reserve(pairs.size());
  for (const size_t i : order) sorted.push_back(pairs[i]);
  const std::vector<PairBatch> batches = in_batches(sorted);
  std::vector<size_t> firsts{0};
  for (const PairBatch& batch : batches) firsts.push_back(firsts.back() + batch.sources.size());

  std::vector<SoftAlignment> alignments(pairs.size());
  const auto align_batches = [&](int64_t begin, int64_t end) {
    const c10::InferenceMode without_autograd;
    for (int64_t b = begin; b < end; ++b) {
      const Tensor mixed = mix_heads(probe, batches[b]).contiguous();
      for (size_t i = firsts[b]; i < firsts[b + 1]; ++i) {
        const float* row = mixed[static_cast<int64_t>(i - firsts[b])].data_ptr<float>();
        for (size_t token = 0; token < sorted[i].target.size(); ++token, row += mixed.size(2)) {
          std::vector<float>& shares =
              alignments[order[i]].emplace_back(row, row + sorted[i].source.size());
          if (shares.size() > 1 && probe.is_language_tag(sorted[i].source.front()))
            shares.front() = 0;
          const float total = std::reduce(shares.begin(), shares.end()) + 1e-20F;
          for (float& share : shares) share /= total;
        }
      }
    }
  };
  at::parallel_for(0, std::ssize(batches),
                   probe.model().device().is_cpu() ? 1 : std::ssize(batches), align_batches);
  return alignments;
}

}  // namespace tolk
