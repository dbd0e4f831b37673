#include "train/start/transfer.h"

#include "store/stored_model.h"
#include "train/start/lexical_embeddings.h"

namespace tolk {
namespace {

// Longest pieces first. What none spells is passed over.
std::vector<int64_t> spell(std::string_view piece, const Tokenizer& old) {
  std::vector<int64_t> tokens;
  while (!piece.empty()) {
    size_t length = piece.size();
    while (length > 1 && !old.has_piece(piece.substr(0, length))) --length;
    if (old.has_piece(piece.substr(0, length)))
      tokens.push_back(old.token(piece.substr(0, length)));
    piece.remove_prefix(length);
  }
  return tokens;
}

// [old vocabulary, ...] to [new vocabulary, ...]
Tensor transfer_rows(const Tensor& rows, const Tokenizer& old, const Tokenizer& now) {
  const Tensor mean = rows.mean(0);
  std::vector<Tensor> result;
  for (Token token = 0; token < now.size(); ++token) {
    // The special tokens have the same ids in all vocabularies, but other names.
    const std::vector<int64_t> spelling = now.special_tokens().contains(token)
                                              ? std::vector<int64_t>{token}
                                              : spell(now.piece(token), old);
    result.push_back(spelling.empty() ? mean : rows.index_select(0, at::tensor(spelling)).mean(0));
  }
  return at::stack(result);
}

// Spelling says little of what a word means; its translations, which the model may know, say more.
Tensor with_translations(const Tensor& rows, const Tokenizer& old, const TrainingData& data) {
  constexpr double kTranslationsWeight = 2;
  const Tokenizer& now = data.tokenizers.source();
  std::vector<int64_t> added;
  for (Token token = 0; token < now.size(); ++token) {
    const std::string_view piece = now.piece(token);
    if (!now.special_tokens().contains(token) && !old.has_piece(piece) &&
        now.leading_language_tag(piece).empty())
      added.push_back(token);
  }
  if (added.empty()) return rows;
  const auto length = [](const Tensor& vectors) { return vectors.norm(2, {1}, true) + 1e-6; };
  const Tensor mean = rows.mean(0);
  const Tensor spelled = rows - mean;
  const Tensor meant = sum_of_translations(data.train, spelled);
  const Tensor mixed = spelled / length(spelled) + kTranslationsWeight * meant / length(meant);
  const Tensor index = at::tensor(added);
  const Tensor is_kept = at::ones({now.size()}, at::kBool).index_fill(0, index, false);
  const Tensor usual = length(spelled).index({is_kept}).mean();
  return rows.index_copy(0, index, (mean + usual * mixed / length(mixed)).index_select(0, index));
}

}  // namespace

NamedTensors transfer_weights(const ModelFolder& model, const TrainingData& data) {
  const Tokenizers& tokenizers = data.tokenizers;
  const Transformer old = load_model(model);
  const at::NoGradGuard without_autograd;
  NamedTensors weights = old.weights();
  for (const ParameterSpec& spec :
       Transformer::list_parameters(model.config.model, model.tokenizers.vocabularies())) {
    Tensor& values = weights.at(spec.name);
    if (spec.role != Role::embedding && spec.name != "output_bias") {
      values = values.clone();
    } else if (spec.name.starts_with("encoder.")) {
      values = transfer_rows(values, model.tokenizers.source(), tokenizers.source());
    } else {
      values = transfer_rows(values, model.tokenizers.target(), tokenizers.target());
      if (spec.role == Role::embedding && model.config.model.tied_embeddings == Tying::all)
        values = with_translations(values, model.tokenizers.source(), data);
    }
  }
  return weights;
}

}  // namespace tolk
