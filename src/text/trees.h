#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

// Constituency trees, each on one line: (S (NP XX XX )NP (VP XX )VP . )S
namespace tolk {

struct Constituent {
  std::string label;
  size_t begin;  // among the leaves
  size_t end;

  auto operator<=>(const Constituent&) const = default;
};

struct Tree {
  std::vector<std::string> leaves;
  std::vector<Constituent> constituents;  // in the order in which they open
};

// Nothing if it is malformed. A closing bracket may leave out its label.
std::optional<Tree> parse_tree(std::string_view line);

// The words of a normalised sentence, with -LRB- and -RRB- for parentheses, as treebanks have.
std::vector<std::string> leaves_of(std::string_view sentence);

// With the sentence's words as its leaves, and labels on all brackets. Refuses, naming `place`, a
// line that is no tree of that sentence.
std::string with_words_as_leaves(std::string_view line, std::string_view sentence,
                                 const std::string& place);

// References as a parser would write them: the same for each line that is a tree of its sentence.
std::vector<std::string> with_words_as_leaves(std::span<const std::string> lines,
                                              std::span<const std::string> sentences);

// The distinct brackets of such lines, sorted.
std::vector<std::string> brackets_in(const std::vector<std::string_view>& lines);

}  // namespace tolk
