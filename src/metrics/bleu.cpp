#include "metrics/bleu.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "metrics/ngrams.h"

namespace tolk::metrics {
namespace {

constexpr size_t kOrders = 4;

// Where things are in the counts. Matches and n-grams have one entry for each order.
constexpr size_t kReferenceLength = 0;
constexpr size_t kMatches = 1;
constexpr size_t kNgrams = kMatches + kOrders;
constexpr size_t kHypothesisLength = kNgrams;

// Of two equally close lengths, the shorter.
size_t closest_length(const Symbols& hypothesis, std::span<const Symbols> references) {
  const auto distance = [&](const Symbols& reference) {
    return std::pair(std::abs(std::ssize(reference) - std::ssize(hypothesis)), reference.size());
  };
  return std::ranges::min_element(references, {}, distance)->size();
}

Counts count(const Text& hypothesis, std::span<const Text> references, const BleuOptions& options) {
  std::vector<Text> texts;
  texts.reserve(references.size() + 1);  // `numbers` points into these
  WordNumbers numbers;
  const auto words_of = [&](const Text& text) {
    texts.push_back(tokenize(options.lowercase ? lowercase(text) : text, options.tokenizer));
    return numbers(split_words(texts.back()));
  };
  const Symbols ours = words_of(hypothesis);
  std::vector<Symbols> theirs;
  for (const Text& reference : references) theirs.push_back(words_of(reference));

  Counts counts(kNgrams + kOrders);
  counts[kReferenceLength] = static_cast<double>(closest_length(ours, theirs));
  const std::vector<int> matches = count_matches(ours, theirs, kOrders);
  for (size_t n = 0; n < kOrders; ++n) {
    counts[kMatches + n] = matches[n];
    counts[kNgrams + n] = count_ngrams(ours, n + 1);
  }
  return counts;
}

double smoothing_value(const BleuOptions& options) {
  return options.smoothing_value.value_or(options.smoothing == Smoothing::floor ? 0.1 : 1.0);
}

// In per cent, for the orders of which the hypothesis has n-grams.
std::vector<double> precisions(const Counts& counts, const BleuOptions& options) {
  std::vector<double> result;
  if (counts[kMatches] == 0) return result;
  double halved = 1;
  for (size_t n = 0; n < kOrders; ++n) {
    const double added =
        options.smoothing == Smoothing::add_k && n > 0 ? smoothing_value(options) : 0;
    double matches = counts[kMatches + n] + added;
    const double ngrams = counts[kNgrams + n] + added;
    if (ngrams == 0) break;
    if (matches == 0 && options.smoothing == Smoothing::exponential) matches = halved /= 2;
    if (matches == 0 && options.smoothing == Smoothing::floor) matches = smoothing_value(options);
    result.push_back(100 * matches / ngrams);
  }
  return result;
}

double brevity_penalty(const Counts& counts) {
  const double ours = counts[kHypothesisLength];
  const double theirs = counts[kReferenceLength];
  if (ours >= theirs) return 1;
  return ours > 0 ? std::exp(1 - theirs / ours) : 0;
}

double score(const Counts& counts, const BleuOptions& options) {
  const std::vector<double> factors = precisions(counts, options);
  if (factors.size() < (options.effective_order ? 1 : kOrders)) return 0;
  double log_sum = 0;
  for (const double factor : factors) log_sum += std::log(factor);
  return brevity_penalty(counts) * std::exp(log_sum / static_cast<double>(factors.size()));
}

std::string details(const Counts& counts, const BleuOptions& options) {
  std::vector<double> factors = precisions(counts, options);
  factors.resize(kOrders);
  return fmt::format("{:.1f} (BP = {:.3f} ratio = {:.3f} hyp_len = {:.0f} ref_len = {:.0f})",
                     fmt::join(factors, "/"), brevity_penalty(counts), length_ratio(counts),
                     counts[kHypothesisLength], counts[kReferenceLength]);
}

Signature settings(const BleuOptions& options) {
  std::string smoothing(kSmoothingNames.at(static_cast<size_t>(options.smoothing)));
  if (options.smoothing == Smoothing::floor || options.smoothing == Smoothing::add_k) {
    smoothing += fmt::format("[{:.2f}]", smoothing_value(options));
  }
  return {case_field(options.lowercase),
          {"eff", "e", yes_or_no(options.effective_order)},
          {"tok", "tok", name_of(options.tokenizer)},
          {"smooth", "s", smoothing}};
}

}  // namespace

Metric bleu(const BleuOptions& options) {
  return {.name = "BLEU",
          .settings = settings(options),
          .count = [=](const Text& ours, auto theirs) { return count(ours, theirs, options); },
          .score = [=](const Counts& counts) { return score(counts, options); },
          .details = [=](const Counts& counts) { return details(counts, options); }};
}

double length_ratio(const Counts& counts) {
  return counts[kReferenceLength] > 0 ? counts[kHypothesisLength] / counts[kReferenceLength] : 0;
}

}  // namespace tolk::metrics
