#include "train/verdict.h"

#include <fmt/format.h>

#include "metrics/bleu.h"
#include "metrics/significance.h"

namespace tolk {

std::string describe_bleu_change(const Validation& before, const Validation& after) {
  // As `tolk score --paired-bs` has them.
  constexpr int kSamples = 1000;
  constexpr uint64_t kSeed = 12345;
  constexpr double kLevel = 0.05;
  const auto resample = [](const Validation& scores) {
    return metrics::bootstrap(metrics::bleu({}), scores.bleu_counts, kSamples, kSeed);
  };
  const double p = metrics::bootstrap_p_value(resample(before), resample(after));
  const char* const change = after.bleu > before.bleu ? "a significant gain" : "a significant loss";
  return fmt::format("BLEU {:.2f} before and {:.2f} after, on {} sentences: {} (p = {:.3f})",
                     before.bleu, after.bleu, after.bleu_counts.size(),
                     p < kLevel ? change : "no significant change", p);
}

}  // namespace tolk
