#include "text/trees.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::vector<std::string> items_of(std::string_view line) {
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string write_tree(const Tree& tree) {
  std::vector<std::string> items;
  std::vector<const Constituent*> open;
  auto next = tree.constituents.begin();
  for (size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
    for (; next != tree.constituents.end() && next->begin == leaf; ++next)
      items.push_back('(' + open.emplace_back(&*next)->label);
    items.push_back(tree.leaves[leaf]);
    for (; !open.empty() && open.back()->end == leaf + 1; open.pop_back())
      items.push_back(')' + open.back()->label);
  }
  return fmt::format("{}", fmt::join(items, " "));
}

}  // namespace

std::optional<Tree> parse_tree(std::string_view line) {
  Tree tree;
  std::vector<size_t> open;
  for (std::string& item : items_of(line)) {
    const size_t leaves = tree.leaves.size();
    if (open.empty() && (leaves > 0 || item[0] != '(')) return std::nullopt;  // outside the root
    if (item[0] == '(') {
      open.push_back(tree.constituents.size());
      tree.constituents.push_back({item.substr(1), leaves, leaves});
    } else if (item[0] == ')') {
      Constituent& last = tree.constituents[open.back()];
      if (last.begin == leaves || (item.size() > 1 && item.substr(1) != last.label))
        return std::nullopt;
      last.end = leaves;
      open.pop_back();
    } else {
      tree.leaves.push_back(std::move(item));
    }
  }
  return open.empty() && !tree.leaves.empty() ? std::optional(tree) : std::nullopt;
}

std::vector<std::string> leaves_of(std::string_view sentence) {
  return items_of(replace_all(replace_all(std::string(sentence), "(", "-LRB-"), ")", "-RRB-"));
}

std::string with_words_as_leaves(std::string_view line, std::string_view sentence,
                                 const std::string& place) {
  std::optional<Tree> tree = parse_tree(line);
  const auto is_labelled = [](const Constituent& one) { return has_letters(one.label); };
  if (!tree || !std::ranges::all_of(tree->constituents, is_labelled)) {
    refuse(
        "{}: this is no tree such as (S (NP XX )NP (VP XX )VP )S; scripts/trees_to_pairs.py writes "
        "those from a treebank",
        place);
  }
  std::vector<std::string> words = leaves_of(sentence);
  if (words.size() != tree->leaves.size()) {
    refuse("{}: the tree's leaves ({}) are not as many as its sentence's words ({})", place,
           tree->leaves.size(), words.size());
  }
  tree->leaves = std::move(words);
  return write_tree(*tree);
}

std::vector<std::string> with_words_as_leaves(std::span<const std::string> lines,
                                              std::span<const std::string> sentences) {
  std::vector<std::string> written(lines.begin(), lines.end());
  for (size_t i = 0; i < written.size(); ++i) {
    std::optional<Tree> tree = parse_tree(lines[i]);
    std::vector<std::string> words = leaves_of(normalize(sentences[i]));
    if (!tree || tree->leaves.size() != words.size()) continue;
    tree->leaves = std::move(words);
    written[i] = write_tree(*tree);
  }
  return written;
}

std::vector<std::string> brackets_in(const std::vector<std::string_view>& lines) {
  std::set<std::string> brackets;
  for (const std::string_view line : lines) {
    for (std::string& item : items_of(line)) {
      if (item[0] == '(' || item[0] == ')') brackets.insert(std::move(item));
    }
  }
  return {brackets.begin(), brackets.end()};
}

}  // namespace tolk
