#include "translate/capitals.h"

#include <algorithm>
#include <map>

#include "model/packing.h"
#include "text/sentence_piece.h"

namespace tolk {
namespace {

bool starts_with_small_letter(const std::string& piece) {
  const char32_t first = to_code_points(piece).front();
  return capital_of(first) != first;
}

std::string as_text(char32_t code_point) {
  std::string text;
  append_utf8(text, code_point);
  return text;
}

// Small letters that begin words, and whose capitals are missing. Only the few with which the
// vocabulary has the longest start of `rest`, as each costs a pass of the model.
std::vector<char32_t> likely_letters(const Tokenizer& tokenizer, const std::string& rest) {
  constexpr size_t kMost = 3;
  std::map<char32_t, size_t> longest;
  std::string pieces;
  for (Token token = 0; token < tokenizer.size(); ++token) {
    const std::string& piece = tokenizer.piece(token);
    pieces += piece + '\n';
    if (!piece.starts_with(kMetaspace) || piece == kMetaspace) continue;
    const char32_t letter = to_code_points(piece)[1];
    if (capital_of(letter) != letter && !tokenizer.has_piece(as_text(capital_of(letter))))
      longest[letter];
  }
  std::vector<char32_t> letters;
  for (auto& [letter, length] : longest) {
    while (length < rest.size() &&
           pieces.find(as_text(letter) + rest.substr(0, length + 1)) != std::string::npos)
      ++length;
    letters.push_back(letter);
  }
  std::ranges::stable_sort(letters, std::greater(), [&](char32_t one) { return longest[one]; });
  letters.resize(std::min(letters.size(), kMost));
  return letters;
}

// That of the small letter with which the model finds the word likeliest.
std::string guess_capital(const Transformer& model, const Tokenizer& tokenizer,
                          const Tokens& source, std::span<const Token> target, size_t unk) {
  size_t end = unk + 1;
  while (end < target.size() && tokenizer.continues_word(target[end])) ++end;
  const std::string rest = tokenizer.decode(target.subspan(unk + 1, end - unk - 1));
  const bool has_space = unk > 0 && tokenizer.piece(target[unk - 1]) == kMetaspace;
  const auto before = target.first(has_space ? unk - 1 : unk);

  const c10::InferenceMode without_autograd;
  std::string capital;
  double best = -HUGE_VAL;
  for (const char32_t letter : likely_letters(tokenizer, rest)) {
    const Tokens word = tokenizer.encode(as_text(letter) + rest);
    Tokens tokens(before.begin(), before.end());
    tokens.insert(tokens.end(), word.begin(), word.end());
    tokens.resize(std::min<size_t>(tokens.size(), model.options().max_positions - 1));
    const auto of_word = [&](const Tensor& rows) { return rows.slice(0, std::ssize(before), -1); };
    Hooks hooks;
    const Tensor states = teacher_force(model, {source}, {tokens}, Mode::inference, &hooks);
    const Tensor labels = of_word(pack_with_eos(model, {tokens}).tokens).unsqueeze(1);
    const Tensor log_probs = of_word(model.logits(states)).log_softmax(1, at::kFloat);
    if (const auto score = log_probs.gather(1, labels).sum().item<double>(); score > best) {
      best = score;
      capital = as_text(capital_of(letter));
    }
  }
  return capital;
}

}  // namespace

bool may_precede_capital(const Tokenizer& tokenizer, Token token) {
  return token != tokenizer.special_tokens().unk &&
         !joins_word(to_code_points(tokenizer.piece(token)).back());
}

std::vector<std::string> guess_capitals(const Transformer& model, const Tokenizers& tokenizers,
                                        const Tokens& source, const Tokens& target) {
  const Token unk = model.special_tokens().unk;
  const Tokenizer& tokenizer = tokenizers.target();
  std::vector<std::string> led_in_source;  // as "name" is in "{name}"
  for (size_t i = 0; i + 1 < source.size(); ++i) {
    const std::string& next = tokenizers.source().piece(source[i + 1]);
    if (source[i] == unk && starts_with_small_letter(next)) led_in_source.push_back(next);
  }
  // Such a word may have been translated, so then only UNKs beyond the source's can be capitals.
  int64_t left = std::ranges::count(target, unk) -
                 (led_in_source.empty() ? 0 : std::ranges::count(source, unk));
  std::vector<std::string> capitals;
  for (size_t i = 0; i < target.size(); ++i) {
    if (target[i] != unk) continue;
    const std::string next = i + 1 < target.size() ? tokenizer.piece(target[i + 1]) : " ";
    const bool is_capital = (i == 0 || may_precede_capital(tokenizer, target[i - 1])) &&
                            starts_with_small_letter(next) &&
                            std::ranges::count(led_in_source, next) == 0 && left-- > 0;
    capitals.push_back(is_capital ? guess_capital(model, tokenizer, source, target, i) : "");
  }
  return capitals;
}

}  // namespace tolk
