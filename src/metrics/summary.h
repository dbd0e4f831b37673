#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metrics/metric.h"

namespace tolk {

struct Summary {
  double bleu = 0;
  double chrf = 0;
  double length_ratio = 0;  // BLEU's tokens in the hypotheses over those in the references
  std::string signature;    // BLEU's
  std::string chrf_signature;
  std::vector<metrics::Counts> bleu_counts;  // of each segment
};

// What `tolk score -m bleu chrf` gives for the same text, with fitting_tokenizer().
// `target_language` may be empty.
Summary summarize(const std::vector<std::string>& hypotheses,
                  const std::vector<std::string>& references, std::string_view target_language);

}  // namespace tolk
