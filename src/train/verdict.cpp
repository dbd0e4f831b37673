#include "train/verdict.h"

#include <fmt/format.h>

#include "metrics/bleu.h"
#include "metrics/significance.h"

namespace tolk {

std::string describe_bleu_change(const Validation& before, const Validation& after) {
  const std::string scores =
      fmt::format("BLEU {:.2f} before and {:.2f} after", before.bleu, after.bleu);
  // Resampling a handful gives the same few sets again, and so finds any change significant.
  constexpr size_t kLeastSentences = 10;
  const size_t sentences = after.bleu_counts.size();
  if (sentences < kLeastSentences) return scores + ", on too few sentences to tell from chance";
  // As `tolk score --paired-bs` has them.
  constexpr int kSamples = 1000;
  constexpr uint64_t kSeed = 12345;
  constexpr double kLevel = 0.05;
  const auto resample = [](const Validation& one) {
    return metrics::bootstrap(metrics::bleu({}), one.bleu_counts, kSamples, kSeed);
  };
  const double p = metrics::bootstrap_p_value(resample(before), resample(after));
  const char* const change = after.bleu > before.bleu ? "a significant gain" : "a significant loss";
  return fmt::format("{}, on {} sentences: {} (p = {:.3f})", scores, sentences,
                     p < kLevel ? change : "no significant change", p);
}

}  // namespace tolk
