#include "metrics/chrf.h"

#include <fmt/format.h>

#include <utility>

#include "metrics/ngrams.h"
#include "text/unicode.h"

namespace tolk::metrics {
namespace {

// For each order: n-grams in the hypothesis, n-grams in the reference, and matches.
constexpr size_t kCountsPerOrder = 3;

bool is_ascii_punctuation(char32_t c) {
  return c < 0x80 && (general_category(c) == 'P' || general_category(c) == 'S');
}

// A word loses at most one punctuation mark: its last character, or else its first.
std::vector<TextView> words_and_marks(TextView text) {
  std::vector<TextView> tokens;
  for (const TextView word : split_words(text)) {
    size_t cut = is_ascii_punctuation(word.front()) ? 1 : 0;
    if (is_ascii_punctuation(word.back())) cut = word.size() - 1;
    if (cut > 0) tokens.push_back(word.substr(0, cut));
    tokens.push_back(word.substr(cut));
  }
  return tokens;
}

Symbols characters(Text text, const ChrfOptions& options) {
  if (!options.whitespace) std::erase_if(text, [](char32_t c) { return is_space(c); });
  return text;
}

void append_counts(Counts& counts, const Symbols& ours, const Symbols& theirs, size_t max_order) {
  const std::vector<int> matches = count_matches(ours, {&theirs, 1}, max_order);
  for (size_t order = 1; order <= max_order; ++order) {
    const double expected = count_ngrams(theirs, order);
    // A reference that is too short for an order does not count against precision.
    counts.insert(counts.end(), {expected > 0 ? count_ngrams(ours, order) : 0, expected,
                                 static_cast<double>(matches[order - 1])});
  }
}

Counts count_against(const Text& hypothesis, const Text& reference, const ChrfOptions& options) {
  Counts counts;
  counts.reserve(kCountsPerOrder * (options.character_order + options.word_order));
  append_counts(counts, characters(hypothesis, options), characters(reference, options),
                options.character_order);
  if (options.word_order > 0) {
    WordNumbers numbers;
    const Symbols ours = numbers(words_and_marks(hypothesis));
    append_counts(counts, ours, numbers(words_and_marks(reference)), options.word_order);
  }
  return counts;
}

double f_score(double precision, double recall, double beta, double if_undefined) {
  const double weight = beta * beta;
  const double denominator = weight * precision + recall;
  return denominator > 0 ? (1 + weight) * precision * recall / denominator : if_undefined;
}

double mean_of_f_scores(const Counts& counts, double beta) {
  constexpr double kEpsilon = 1e-16;
  double sum = 0;
  double orders = 0;
  for (size_t i = 0; i < counts.size(); i += kCountsPerOrder, ++orders) {
    const auto share = [&](double all) { return all > 0 ? counts[i + 2] / all : kEpsilon; };
    sum += f_score(share(counts[i]), share(counts[i + 1]), beta, kEpsilon);
  }
  return 100 * sum / orders;
}

double f_score_of_means(const Counts& counts, double beta) {
  double precision = 0;
  double recall = 0;
  double orders = 0;
  for (size_t i = 0; i < counts.size(); i += kCountsPerOrder) {
    if (counts[i] == 0 || counts[i + 1] == 0) continue;
    precision += counts[i + 2] / counts[i];
    recall += counts[i + 2] / counts[i + 1];
    ++orders;
  }
  return orders > 0 ? 100 * f_score(precision / orders, recall / orders, beta, 0) : 0;
}

double score(const Counts& counts, const ChrfOptions& options) {
  return (options.epsilon_smoothing ? mean_of_f_scores : f_score_of_means)(counts, options.beta);
}

// Against the first of the references that score best.
Counts count(const Text& hypothesis, std::span<const Text> references, const ChrfOptions& options) {
  Counts best;
  for (const Text& reference : references) {
    Counts counts = options.lowercase
                        ? count_against(lowercase(hypothesis), lowercase(reference), options)
                        : count_against(hypothesis, reference, options);
    if (best.empty() || score(counts, options) > score(best, options)) best = std::move(counts);
  }
  return best;
}

}  // namespace

Metric chrf(const ChrfOptions& options) {
  return {.name = fmt::format("chrF{}{}", options.beta, std::string(options.word_order, '+')),
          .settings = {case_field(options.lowercase),
                       {"eff", "e", yes_or_no(!options.epsilon_smoothing)},
                       {"nc", "nc", std::to_string(options.character_order)},
                       {"nw", "nw", std::to_string(options.word_order)},
                       {"space", "s", yes_or_no(options.whitespace)}},
          .count = [=](const Text& ours, auto theirs) { return count(ours, theirs, options); },
          .score = [=](const Counts& counts) { return score(counts, options); }};
}

}  // namespace tolk::metrics
