#include "translate/alignment.h"

#include "model/packing.h"
#include "text/sentence_piece.h"
#include "translate/capitals.h"

namespace tolk {
namespace {

// [tokens, words]: 1 where a token is part of a word. A language tag is part of none.
Tensor words_of_tokens(const Tokens& tokens, const Tokenizer& tokenizer,
                       std::span<const UnknownText> unknown) {
  const size_t skipped =
      !tokens.empty() && !tokenizer.leading_language_tag(tokenizer.piece(tokens[0])).empty() ? 1
                                                                                             : 0;
  const auto text = std::span(tokens).subspan(skipped);
  const auto word_at = [&](size_t length) {
    return std::ranges::count(decode_with(tokenizer, text.first(length), unknown), ' ');
  };
  Tensor members = at::zeros({std::ssize(tokens), word_at(text.size()) + 1});
  auto member = members.accessor<float, 2>();
  for (size_t i = 0; i < text.size(); ++i) {
    // A space by itself belongs to the word after it.
    const bool is_space =
        tokenizer.starts_word(text[i]) && tokenizer.decode(text.subspan(i, 1)).empty();
    const int64_t word = word_at(std::min(i + (is_space ? 2 : 1), text.size()));
    member[static_cast<int64_t>(skipped + i)][std::min(word, members.size(1) - 1)] = 1;
  }
  return members;
}

// [target tokens, source tokens]
Tensor cross_attention(const Transformer& model, const Tokens& source, const Tokens& target) {
  // Added UNKs may have made it longer than the model can read.
  const int64_t extra =
      std::max<int64_t>(0, std::ssize(target) + 1 - model.options().max_positions);
  // The last layer but one follows the source most closely (Garg et al. 2019).
  const Site site{Place::cross, std::max(0, model.options().decoder_layers - 2)};
  Hooks hooks;
  hooks.weights[site];
  teacher_force(model, {source}, {Tokens(target.begin(), target.end() - extra)}, Mode::inference,
                &hooks);
  const Tensor weights = hooks.weights[site][0].mean(0).slice(0, 0, -1).slice(1, 0, -1).cpu();
  return at::constant_pad_nd(weights, {0, 0, 0, extra});
}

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

Alignment align_words(const Transformer& model, const Tokenizers& tokenizers,
                      const Sentence& source, const SpelledTokens& target) {
  const c10::InferenceMode without_autograd;
  const Tensor best =
      words_of_tokens(target.tokens, tokenizers.target(), target.unknown)
          .t()
          .mm(cross_attention(model, source.query.source, target.tokens))
          .mm(words_of_tokens(source.query.source, tokenizers.source(), source.unknown))
          .argmax(1);
  Alignment links;
  for (int word = 0; word < best.size(0); ++word) links.emplace_back(best[word].item<int>(), word);
  return links;
}

}  // namespace tolk
