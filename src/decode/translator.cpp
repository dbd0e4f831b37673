#include "decode/translator.h"

#include <algorithm>

#include "base/error.h"
#include "decode/model_scorer.h"
#include "hub/stored_model.h"
#include "text/unicode.h"

namespace tolk {

Translator::Translator(std::shared_ptr<const Transformer> model, Tokenizers tokenizers,
                       ModelConfig config)
    : model_(std::move(model)), tokenizers_(std::move(tokenizers)), config_(std::move(config)) {}

Translator Translator::load(const Path& model, const Settings& overrides,
                            const RuntimeOptions& runtime) {
  const at::Device device = start_runtime(runtime);
  ModelFolder folder = open_model_folder(model);
  std::vector<Field> fields = fields_of(folder.config);
  std::erase_if(fields, [](const Field& field) { return !field.key.starts_with("decoding."); });
  apply_settings(overrides, fields);
  return {std::make_shared<const Transformer>(load_model(folder, device)), folder.tokenizers,
          folder.config};
}

std::vector<Translation> Translator::translate(std::span<const std::string> lines) const {
  std::vector<Translation> translations(lines.size());
  std::vector<Tokens> parts;
  std::vector<size_t> line_of_part;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (has_words(lines[i])) {
      for (Tokens& part : cut_to_length(tokenizers_.source().encode(lines[i])))
        parts.push_back(std::move(part));
      line_of_part.resize(parts.size(), i);
    } else if (!is_blank(lines[i])) {
      translations[i].text = lines[i];
    }
  }

  ModelScorer scorer(*model_);
  const std::vector<Hypothesis> best = beam_search(scorer, parts, config_.decoding);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (best[i].tokens.empty()) fail("the model's scores are not finite; its training diverged");
    Translation& translation = translations[line_of_part[i]];
    const std::string text = tokenizers_.target().decode(best[i].tokens);
    if (!translation.text.empty()) translation.text += ' ';
    // A poor model may write nothing but spaces; the source is then more use than an empty line.
    translation.text += is_blank(text) ? tokenizers_.source().decode(parts[i]) : text;
    translation.score += best[i].score;
  }
  return translations;
}

// Cuts before a word if one starts in the second half of a part, and else before a character.
std::vector<Tokens> Translator::cut_to_length(const Tokens& tokens) const {
  const int limit = std::min(config_.decoding.max_source_tokens, config_.model.max_positions - 1);
  std::vector<Tokens> parts;
  auto begin = tokens.begin();
  while (tokens.end() - begin > limit) {
    const auto last_cut = [&](auto is_boundary) {
      for (int length = limit; length > limit / 2; --length) {
        if ((tokenizers_.source().*is_boundary)(begin[length])) return std::optional(length);
      }
      return std::optional<int>();
    };
    const int length = last_cut(&Tokenizer::starts_word)
                           .value_or(last_cut(&Tokenizer::starts_character).value_or(limit));
    parts.emplace_back(begin, begin + length);
    begin += length;
  }
  parts.emplace_back(begin, tokens.end());
  return parts;
}

}  // namespace tolk
