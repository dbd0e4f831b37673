#include "metrics/ter.h"

#include <limits>
#include <tuple>

#include "metrics/edit_table.h"

namespace tolk::metrics {
namespace {

// The search for shifts is greedy and bounded, so these limits are part of the metric.
constexpr int kMaxPhraseLength = 10;
constexpr int kMaxShiftDistance = 50;
constexpr size_t kMaxShiftsTried = 1000;

struct Shift {
  int start;
  int length;
  int target;
};

Symbols shifted(Symbols words, const Shift& shift) {
  const auto at = [&](int i) { return words.begin() + std::min<ptrdiff_t>(i, std::ssize(words)); };
  const int end = shift.start + shift.length;
  if (shift.target < shift.start) {
    std::rotate(at(shift.target), at(shift.start), at(end));
  } else {
    const int stop = shift.target > end ? shift.target : shift.target + shift.length;
    std::rotate(at(shift.start), at(end), at(stop));
  }
  return words;
}

// Moves of a phrase that is wrong where it stands, to where the reference has it and lacks a match.
// Gives up once there are `enough`.
std::vector<Shift> candidate_shifts(const Symbols& ours, const Symbols& theirs,
                                    const Alignment& alignment, size_t enough) {
  const auto our_size = static_cast<int>(ours.size());
  const auto their_size = static_cast<int>(theirs.size());
  const std::vector<int>& consumed = alignment.consumed;
  std::vector<Shift> shifts;
  for (int i = 0; i < our_size && shifts.size() < enough; ++i) {
    const int last = std::min(i + kMaxShiftDistance, their_size - 1);
    for (int j = std::max(i - kMaxShiftDistance, 0); j <= last; ++j) {
      const int longest = std::min({kMaxPhraseLength, our_size - i, their_size - j});
      bool ours_wrong = false;
      bool theirs_wrong = false;
      for (int n = 1; n <= longest && ours[i + n - 1] == theirs[j + n - 1]; ++n) {
        ours_wrong = ours_wrong || alignment.hypothesis_wrong[i + n - 1];
        theirs_wrong = theirs_wrong || alignment.reference_wrong[j + n - 1];
        const bool already_there = i < consumed[j + 1] && consumed[j + 1] <= i + n;
        if (!ours_wrong || !theirs_wrong || already_there) continue;
        for (int k = j; k <= j + n; ++k) {
          if (k > j && consumed[k] == consumed[k - 1]) continue;
          shifts.push_back({.start = i, .length = n, .target = consumed[k]});
        }
      }
    }
  }
  return shifts;
}

int count_edits(Symbols ours, const Symbols& theirs) {
  EditTable table(theirs, static_cast<int>(ours.size()));
  size_t tries_left = kMaxShiftsTried;
  for (int shifts = 0;; ++shifts) {
    const int distance = table.fill(ours);
    const auto candidates = candidate_shifts(ours, theirs, table.align(ours), tries_left);
    if (candidates.empty() || candidates.size() >= tries_left) return shifts + distance;
    tries_left -= candidates.size();

    // The greatest gain wins, then the longest phrase, then the earliest start and target.
    std::tuple best(distance, 0, 0, 0);
    for (const Shift& shift : candidates) {
      const int left =
          table.distance_of_variant(shifted(ours, shift), std::min(shift.start, shift.target));
      best = std::min(best, std::tuple(left, -shift.length, shift.start, shift.target));
    }
    const auto [left, minus_length, start, target] = best;
    if (left == distance) return shifts + distance;
    ours = shifted(ours, {.start = start, .length = -minus_length, .target = target});
  }
}

// The fewest edits that reach any reference, and the references' mean length.
Counts count(const Text& hypothesis, std::span<const Text> references,
             const TercomOptions& options) {
  const Text ours = tokenize_tercom(hypothesis, options);
  int edits = std::numeric_limits<int>::max();
  double words = 0;
  for (const Text& reference : references) {
    // sacreBLEU tokenises references twice, which under `normalized` can split them further.
    const Text theirs = tokenize_tercom(tokenize_tercom(reference, options), options);
    WordNumbers numbers;
    const Symbols their_words = numbers(split_words(theirs));
    edits = std::min(edits, count_edits(numbers(split_words(ours)), their_words));
    words += static_cast<double>(their_words.size());
  }
  return {static_cast<double>(edits), words / static_cast<double>(references.size())};
}

double ter_score(const Counts& counts) {
  const double edits = counts[0];
  const double words = counts[1];
  if (words > 0) return 100 * (edits / words);
  return edits > 0 ? 100 : 0;
}

}  // namespace

Metric ter(const TercomOptions& options) {
  return {.name = "TER",
          .settings = {case_field(!options.case_sensitive),
                       {"tok", "t", "tercom"},
                       {"norm", "nr", yes_or_no(options.normalized)},
                       {"punct", "pn", yes_or_no(!options.no_punctuation)},
                       {"asian", "as", yes_or_no(options.asian_support)}},
          .count = [=](const Text& ours, auto theirs) { return count(ours, theirs, options); },
          .score = ter_score};
}

}  // namespace tolk::metrics
