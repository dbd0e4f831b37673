#include "metrics/brackets.h"

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

#include "base/error.h"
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

struct Bracket {
  std::string label;
  size_t begin;
  size_t end;

  auto operator<=>(const Bracket&) const = default;
};

struct Tree {
  std::vector<Bracket> brackets;     // over the leaves
  std::vector<size_t> words_before;  // each leaf, and the end
};

// A closing bracket may repeat its label.
std::optional<Tree> parse_tree(const Text& line) {
  std::string text;
  for (const char32_t character : line) append_utf8(text, character);
  Tree tree{{}, {0}};
  std::vector<Bracket> open;
  std::istringstream items(text);
  for (std::string item; items >> item;) {
    const size_t leaves = tree.words_before.size() - 1;
    if (open.empty() && (leaves > 0 || item[0] != '(')) return std::nullopt;  // outside the root
    if (item[0] == '(') {
      open.push_back({item.substr(1), leaves, leaves});
    } else if (item[0] == ')') {
      if (open.back().begin == leaves || (item.size() > 1 && item.substr(1) != open.back().label))
        return std::nullopt;
      tree.brackets.push_back({open.back().label, open.back().begin, leaves});
      open.pop_back();
    } else {
      tree.words_before.push_back(tree.words_before.back() + (has_words(item) ? 1 : 0));
    }
  }
  return open.empty() && !tree.brackets.empty() ? std::optional(tree) : std::nullopt;
}

// As evalb has them with Collins's parameters: over words alone, and with PRT the same as ADVP.
std::multiset<Bracket> scored_brackets(const Tree& tree, const Tree& reference) {
  std::multiset<Bracket> scored;
  for (const auto& [label, begin, end] : tree.brackets) {
    const Bracket bracket{label == "PRT" ? "ADVP" : label, reference.words_before[begin],
                          reference.words_before[end]};
    if (bracket.begin < bracket.end) scored.insert(bracket);
  }
  return scored;
}

Counts count_brackets(const Text& hypothesis, std::span<const Text> references) {
  const std::optional<Tree> reference = parse_tree(references.front());
  if (!reference)
    refuse("-m brackets: a reference is no tree; scripts/trees_to_pairs.py writes them");
  const auto wanted = scored_brackets(*reference, *reference);
  const std::optional<Tree> tree = parse_tree(hypothesis);
  if (!tree || tree->words_before.size() != reference->words_before.size()) {
    return {0, 0, static_cast<double>(wanted.size()), 1, 1};
  }
  const auto found = scored_brackets(*tree, *reference);
  std::vector<Bracket> matched;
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
