#include "translate/unknown_in_target.h"

#include "translate/capitals.h"

namespace tolk {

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
  spelled.lacks_unknown = !has_all && !source.unknown.empty();
  return spelled;
}

}  // namespace tolk
