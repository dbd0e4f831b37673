#include "translate/unknown_in_target.h"

#include "text/sentence_piece.h"
#include "translate/alignment.h"
#include "translate/capitals.h"

namespace tolk {
namespace {

// The nearest token in that direction that has text of its own, if there is one.
std::optional<int64_t> neighbour(const Tokenizer& tokenizer, const Tokens& tokens, int64_t from,
                                 int step) {
  for (int64_t at = from + step; at >= 0 && at < std::ssize(tokens); at += step) {
    if (tokens[at] != tokenizer.special_tokens().unk && tokenizer.piece(tokens[at]) != kMetaspace)
      return at;
  }
  return std::nullopt;
}

// `target` with the source's UNKs added.
SpelledTokens place_unknown(const Transformer& model, const Tokenizers& tokenizers,
                            const Sentence& source, const SpelledTokens& target) {
  if (target.tokens.empty() || source.unknown.empty()) return target;
  const c10::InferenceMode without_autograd;
  const Token unk = model.special_tokens().unk;
  const Tokens& tokens = source.query.source;
  const Tensor translations = cross_attention(model, tokens, target.tokens).argmax(0);
  const size_t size = target.tokens.size();
  SpelledTokens whole;
  size_t taken = 0;
  auto capital = target.unknown.begin();
  const auto take_up_to = [&](size_t place) {
    while (taken < place) {
      if (whole.tokens.emplace_back(target.tokens[taken++]) == unk)
        whole.unknown.push_back(*capital++);
    }
  };
  for (int64_t i = 0, count = 0; i < std::ssize(tokens); ++i) {
    if (tokens[i] != unk) continue;
    const UnknownText& unknown = source.unknown[count++];
    const bool leads = unknown.follows_space && unknown.leads_word;
    size_t place = leads ? size : 0;
    if (const auto beside = neighbour(tokenizers.source(), tokens, i, leads ? 1 : -1)) {
      place = translations[*beside].item<int64_t>() + (leads ? 0 : 1);
      while (place > 0 && place < size && tokenizers.target().continues_word(target.tokens[place]))
        place += leads ? -1 : 1;
    }
    take_up_to(place);
    whole.tokens.push_back(unk);
    whole.unknown.push_back(unknown);
  }
  take_up_to(size);
  return whole;
}

}  // namespace

SpelledTokens spell_unknown(const Transformer& model, const Tokenizers& tokenizers,
                            const ModelConfig& config, const Sentence& source,
                            const Tokens& target) {
  const Token unk = model.special_tokens().unk;
  if (source.unknown.empty() && std::ranges::count(target, unk) == 0) return {target, {}};
  const auto capitals =
      guess_capitals(model, tokenizers, letters_without_capitals(tokenizers.target(), config),
                     source.query.source, target);
  const bool has_all = std::ranges::count(capitals, "") == std::ssize(source.unknown);
  SpelledTokens spelled;
  auto capital = capitals.begin();
  auto copied = source.unknown.begin();
  for (const Token token : target) {
    if (token == unk) {
      const std::string& letter = *capital++;
      if (letter.empty() && !has_all) continue;
      spelled.unknown.push_back(letter.empty() ? *copied++ : UnknownText{letter, false, true});
    }
    spelled.tokens.push_back(token);
  }
  return has_all ? spelled : place_unknown(model, tokenizers, source, spelled);
}

}  // namespace tolk
