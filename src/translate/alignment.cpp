#include "translate/alignment.h"

#include "model/packing.h"

namespace tolk {
namespace {

// [tokens, words]: 1 where a token is part of a word. A language tag is part of none.
Tensor words_of_tokens(const Tokens& tokens, const Tokenizer& tokenizer) {
  const size_t skipped =
      !tokens.empty() && !tokenizer.leading_language_tag(tokenizer.piece(tokens[0])).empty() ? 1
                                                                                             : 0;
  const auto text = std::span(tokens).subspan(skipped);
  const auto word_at = [&](size_t length) {
    return std::ranges::count(tokenizer.decode(text.first(length)), ' ');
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

Alignment align_words(const Transformer& model, const Tokenizers& tokenizers, const Tokens& source,
                      const Tokens& target) {
  const c10::InferenceMode without_autograd;
  // The last layer but one follows the source most closely (Garg et al. 2019).
  const Site site{Place::cross, std::max(0, model.options().decoder_layers - 2)};
  Hooks hooks;
  hooks.weights[site];
  teacher_force(model, {source}, {target}, Mode::inference, &hooks);
  const Tensor of_tokens = hooks.weights[site][0].mean(0).slice(0, 0, -1).slice(1, 0, -1).cpu();
  const Tensor best = words_of_tokens(target, tokenizers.target())
                          .t()
                          .mm(of_tokens)
                          .mm(words_of_tokens(source, tokenizers.source()))
                          .argmax(1);
  Alignment links;
  for (int word = 0; word < best.size(0); ++word) links.emplace_back(best[word].item<int>(), word);
  return links;
}

}  // namespace tolk
