#include "metrics/summary.h"

#include "metrics/bleu.h"
#include "metrics/chrf.h"
#include "metrics/diagnosis.h"

namespace tolk {

Summary summarize(const std::vector<std::string>& hypotheses,
                  const std::vector<std::string>& references, std::string_view target_language) {
  using namespace metrics;
  const std::span<const Lines> one_reference(&references, 1);
  const Metric words = bleu({.tokenizer = fitting_tokenizer(target_language, one_reference)});
  const Metric characters = chrf();
  std::vector<Counts> of_segments = count_segments(words, hypotheses, one_reference);
  const Counts word_counts = total(of_segments);
  return {.bleu = words.score(word_counts),
          .chrf = characters.score(total(count_segments(characters, hypotheses, one_reference))),
          .length_ratio = length_ratio(word_counts),
          .signature = to_string(make_signature(1, words.settings)),
          .chrf_signature = to_string(make_signature(1, characters.settings)),
          .bleu_counts = std::move(of_segments)};
}

}  // namespace tolk
