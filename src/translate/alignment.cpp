#include "translate/alignment.h"

#include "model/packing.h"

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

}  // namespace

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
