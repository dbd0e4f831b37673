#include "translate/tree_grammar.h"

#include <ranges>

#include "base/error.h"
#include "text/sentence_piece.h"

namespace tolk {
namespace {

class TreeGrammar final : public Grammar {
 public:
  TreeGrammar(BracketTokens brackets, const std::vector<Tokens>& words, Token eos)
      : brackets_(std::move(brackets)), eos_(eos) {
    for (const Tokens& word : words) {
      starts_word_.push_back(true);
      leaves_.insert(leaves_.end(), word.begin(), word.end());
      starts_word_.resize(leaves_.size(), false);
    }
  }

  size_t min_length() const override { return leaves_.size() + 2; }

  Tokens alphabet() const override {
    Tokens tokens = leaves_;
    for (const auto& [opening, closing] : brackets_)
      tokens.insert(tokens.end(), {opening, closing});
    return tokens;
  }

  Tokens continuations(std::span<const Token> start, size_t max_length) const override {
    Tokens unclosed;     // the closing brackets that are owed, innermost last
    size_t written = 0;  // of leaves_
    for (const Token token : start) {
      if (!unclosed.empty() && token == unclosed.back()) {
        unclosed.pop_back();
      } else if (const auto bracket = brackets_.find(token); bracket != brackets_.end()) {
        unclosed.push_back(bracket->second);
      } else {
        ++written;
      }
    }
    if (written == leaves_.size()) return {unclosed.empty() ? eos_ : unclosed.back()};
    if (!starts_word_[written]) return {leaves_[written]};

    Tokens allowed;
    if (!unclosed.empty()) allowed.push_back(leaves_[written]);
    // No constituent is empty, and the root holds every word.
    if (unclosed.size() > 1 && !brackets_.contains(start.back()))
      allowed.push_back(unclosed.back());
    const size_t owed = leaves_.size() - written + unclosed.size();
    if (start.size() + owed + 2 <= max_length)
      std::ranges::copy(brackets_ | std::views::keys, std::back_inserter(allowed));
    return allowed;
  }

 private:
  BracketTokens brackets_;
  Tokens leaves_;                  // the words' tokens, end to end
  std::vector<bool> starts_word_;  // for each of those
  Token eos_;
};

}  // namespace

BracketTokens find_brackets(const Tokenizer& target) {
  const std::string opening = std::string(kMetaspace) + '(';
  BracketTokens brackets;
  for (Token token = 0; token < target.size(); ++token) {
    const std::string& piece = target.piece(token);
    if (!piece.starts_with(opening)) continue;
    const std::string label = piece.substr(opening.size());
    const std::string closing = std::string(kMetaspace) + ')' + label;
    if (has_letters(label) && target.has_piece(closing)) brackets[token] = target.token(closing);
  }
  return brackets;
}

BracketTokens require_brackets(const Tokenizer& target) {
  BracketTokens brackets = find_brackets(target);
  if (brackets.empty()) {
    refuse(
        "decoding.grammar=tree needs subwords such as (NP and )NP, which this model lacks; leave "
        "it out, or learn new subwords with data.trees=true");
  }
  return brackets;
}

std::shared_ptr<const Grammar> make_tree_grammar(BracketTokens brackets,
                                                 const std::vector<Tokens>& words, Token eos) {
  return std::make_shared<const TreeGrammar>(std::move(brackets), words, eos);
}

}  // namespace tolk
