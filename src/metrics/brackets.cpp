#include "metrics/brackets.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.h"
#include "text/trees.h"
#include "text/unicode.h"

namespace tolk::metrics {
namespace {

enum BracketCount : std::uint8_t {
  kMatchedBrackets,
  kFoundBrackets,
  kTrueBrackets,
  kMalformedTrees,
  kTrees
};

std::optional<Tree> tree_in(const Text& line) {
  std::string text;
  for (const char32_t character : line) append_utf8(text, character);
  return parse_tree(text);
}

// As evalb has them with Collins's parameters: over words alone, and with PRT the same as ADVP.
std::multiset<Constituent> scored_brackets(const Tree& tree, const Tree& reference) {
  std::vector<size_t> words_before{0};  // each leaf, and the end
  for (const std::string& leaf : reference.leaves)
    words_before.push_back(words_before.back() + (has_words(leaf) ? 1 : 0));
  std::multiset<Constituent> scored;
  for (const auto& [label, begin, end] : tree.constituents) {
    const Constituent bracket{label == "PRT" ? "ADVP" : label, words_before[begin],
                              words_before[end]};
    if (bracket.begin < bracket.end) scored.insert(bracket);
  }
  return scored;
}

Counts count_brackets(const Text& hypothesis, std::span<const Text> references) {
  const std::optional<Tree> reference = tree_in(references.front());
  if (!reference)
    refuse("the reference is no tree, as -m brackets needs; scripts/trees_to_pairs.py writes them");
  const auto wanted = scored_brackets(*reference, *reference);
  const std::optional<Tree> tree = tree_in(hypothesis);
  if (!tree || tree->leaves.size() != reference->leaves.size()) {
    return {0, 0, static_cast<double>(wanted.size()), 1, 1};
  }
  const auto found = scored_brackets(*tree, *reference);
  std::vector<Constituent> matched;
  std::ranges::set_intersection(found, wanted, std::back_inserter(matched));
  return {static_cast<double>(matched.size()), static_cast<double>(found.size()),
          static_cast<double>(wanted.size()), 0, 1};
}

double percent_of(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

}  // namespace

Metric brackets() {
  return {.name = "BracketF1",
          .settings = {},
          .count = count_brackets,
          .score =
              [](const Counts& c) {
                return percent_of(2 * c[kMatchedBrackets], c[kFoundBrackets] + c[kTrueBrackets]);
              },
          .details =
              [](const Counts& c) {
                return fmt::format("P = {:.1f} R = {:.1f} malformed = {} of {}",
                                   percent_of(c[kMatchedBrackets], c[kFoundBrackets]),
                                   percent_of(c[kMatchedBrackets], c[kTrueBrackets]),
                                   c[kMalformedTrees], c[kTrees]);
              }};
}

}  // namespace tolk::metrics
