#include "translate/capitals.h"

#include <algorithm>

#include "model/packing.h"
#include "text/languages.h"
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

// In bytes: the longest start of `word` that any piece has in it.
size_t longest_known_start(const Tokenizer& tokenizer, std::string_view word) {
  size_t length = 0;
  for (Token token = 0; token < tokenizer.size(); ++token) {
    const std::string& piece = tokenizer.piece(token);
    while (length < word.size() && piece.find(word.substr(0, length + 1)) != std::string::npos)
      ++length;
  }
  return length;
}

// That of the small letter with which the model and its vocabulary know the word best.
std::string guess_capital(const Transformer& model, const Tokenizer& tokenizer,
                          const std::u32string& letters, const Tokens& source,
                          std::span<const Token> target, size_t unk) {
  constexpr double kLogProbOfKnownByte = 2;  // fitted on German
  size_t end = unk + 1;
  while (end < target.size() && tokenizer.continues_word(target[end])) ++end;
  const std::string rest = tokenizer.decode(target.subspan(unk + 1, end - unk - 1));
  const bool has_space = unk > 0 && tokenizer.piece(target[unk - 1]) == kMetaspace;
  const auto before = target.first(has_space ? unk - 1 : unk);

  const c10::InferenceMode without_autograd;
  std::string capital = "\uFFFD";  // rather than a word that silently lacks a letter
  double best = -HUGE_VAL;
  for (const char32_t letter : letters) {
    const std::string small = as_text(letter) + rest;
    const Tokens word = tokenizer.encode(small);
    Tokens tokens(before.begin(), before.end());
    tokens.insert(tokens.end(), word.begin(), word.end());
    tokens.resize(std::min<size_t>(tokens.size(), model.options().max_positions - 1));
    const auto of_word = [&](const Tensor& rows) { return rows.slice(0, std::ssize(before), -1); };
    Hooks hooks;
    const Tensor states = teacher_force(model, {source}, {tokens}, Mode::inference, &hooks);
    const Tensor labels = of_word(pack_with_eos(model, {tokens}).tokens).unsqueeze(1);
    const Tensor log_probs = of_word(model.logits(states)).log_softmax(1, at::kFloat);
    const double score =
        log_probs.gather(1, labels).sum().item<double>() +
        (kLogProbOfKnownByte * static_cast<double>(longest_known_start(tokenizer, small)));
    if (score > best) {
      best = score;
      capital = as_text(capital_of(letter));
    }
  }
  return capital;
}

}  // namespace

std::u32string letters_without_capitals(const Tokenizer& tokenizer, const ModelConfig& config) {
  if (!config.decoding.guess_capitals || language_match(config.tgt_lang, "de") == 0) return {};
  std::u32string letters = U"äöü";
  std::erase_if(letters,
                [&](char32_t one) { return tokenizer.has_piece(as_text(capital_of(one))); });
  return letters;
}

bool may_precede_capital(const Tokenizer& tokenizer, Token token) {
  return token != tokenizer.special_tokens().unk &&
         !joins_word(to_code_points(tokenizer.piece(token)).back());
}

std::vector<std::string> guess_capitals(const Transformer& model, const Tokenizers& tokenizers,
                                        const std::u32string& letters, const Tokens& source,
                                        const Tokens& target) {
  const Token unk = model.special_tokens().unk;
  const Tokenizer& tokenizer = tokenizers.target();
  const auto ends_in_unknown = [&](const Tokenizer& side, const Tokens& tokens, size_t first) {
    size_t at = first + 1;
    while (at < tokens.size() && tokens[at] != unk && side.continues_word(tokens[at])) ++at;
    return at < tokens.size() && tokens[at] == unk;
  };
  std::vector<std::string> led_in_source;  // as "name" is in "{name}", and "b" in "<b>"
  bool has_enclosed_word = false;          // as the first is
  for (size_t i = 0; i + 1 < source.size(); ++i) {
    const std::string& next = tokenizers.source().piece(source[i + 1]);
    if (source[i] != unk || !starts_with_small_letter(next)) continue;
    led_in_source.push_back(next);
    has_enclosed_word |= ends_in_unknown(tokenizers.source(), source, i);
  }
  // Such a word may have been translated, as "{datei}", but an UNK then ends it too.
  const auto may_be_copy = [&](size_t first) {
    return has_enclosed_word && ends_in_unknown(tokenizer, target, first);
  };
  std::vector<std::string> capitals;
  for (size_t i = 0; i < target.size(); ++i) {
    if (target[i] != unk) continue;
    const std::string next = i + 1 < target.size() ? tokenizer.piece(target[i + 1]) : " ";
    const bool is_capital = (i == 0 || may_precede_capital(tokenizer, target[i - 1])) &&
                            starts_with_small_letter(next) &&
                            std::ranges::count(led_in_source, next) == 0 && !may_be_copy(i);
    capitals.push_back(is_capital ? guess_capital(model, tokenizer, letters, source, target, i)
                                  : "");
  }
  return capitals;
}

}  // namespace tolk
