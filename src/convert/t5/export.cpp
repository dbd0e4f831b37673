#include <cmath>

#include "convert/t5/layout.h"
#include "store/stored_model.h"
#include "text/sentence_piece.h"

namespace tolk::hf::t5 {
namespace {

const FeedForwardKind* feed_forward_of(const ModelOptions& model) {
  return std::ranges::find_if(kFeedForwardKinds, [&](const FeedForwardKind& kind) {
    return kind.activation == model.activation && kind.is_gated == model.gated_feed_forward;
  });
}

void write_config(const ModelFolder& folder, const std::vector<std::string>& pieces,
                  const Path& out) {
  const ModelOptions& model = folder.config.model;
  const auto id_of = [&](const char* piece) {
    return std::ranges::find(pieces, piece) - pieces.begin();
  };
  nlohmann::ordered_json config{{"model_type", "t5"},
                                {"architectures", {"T5ForConditionalGeneration"}},
                                {"vocab_size", pieces.size()},
                                {"d_model", model.d_model},
                                {"d_kv", model.key_width()},
                                {"d_ff", model.d_ff},
                                {"num_layers", model.encoder_layers},
                                {"num_decoder_layers", model.decoder_layers},
                                {"num_heads", model.heads},
                                {"relative_attention_num_buckets", model.relative_buckets},
                                {"relative_attention_max_distance", model.relative_distance},
                                {"dropout_rate", model.dropout},
                                {"layer_norm_epsilon", model.norm_epsilon},
                                {"feed_forward_proj", feed_forward_of(model)->name},
                                {"tie_word_embeddings", model.tied_embeddings == Tying::all},
                                {"decoder_start_token_id", id_of(kPadPiece)},
                                {"pad_token_id", id_of(kPadPiece)},
                                {"eos_token_id", id_of("</s>")}};
  auto prompts = folder.prompts();
  if (!model.prompt.empty()) prompts[folder.config.tgt_lang] = model.prompt;
  for (const auto& [language, prompt] : prompts) {
    const auto known = [](const std::string& code) { return code.empty() ? "und" : code; };
    config["task_specific_params"]["translation_" + known(folder.config.src_lang) + "_to_" +
                                   known(language)] = {{"prefix", prompt + ' '}};
  }
  write_json(out / "config.json", config);
}

}  // namespace

void find_misfits(const ModelFolder& folder, std::set<std::string>& misfits) {
  const ModelOptions& model = folder.config.model;
  const TokenizerFiles& subwords = folder.tokenizers.files();
  if (!subwords.target_vocabulary || subwords.source_model)
    misfits.insert("subwords that were not T5's");
  if (!folder.tokenizers.source().language_tags().empty()) misfits.insert("language tags");
  if (model.norm != NormPlacement::pre) misfits.insert("model.norm=post");
  if (model.norm_kind != NormKind::rms) misfits.insert("model.norm_kind=layer");
  if (model.biases || model.output_bias) misfits.insert("biases");
  if (!model.shares_inputs()) misfits.insert("model.tied_embeddings");
  if (feed_forward_of(model) == kFeedForwardKinds.end()) misfits.insert("model.activation");
}

void write(const ModelFolder& folder, const Path& out) {
  const ModelOptions& model = folder.config.model;
  NamedTensors ours = load_model(folder).weights();
  scale_queries(model, -0.5, ours);
  NamedTensors theirs;
  for (const Link& link : links(model)) link.write(ours.at(link.ours), theirs);

  const TokenizerFile& subwords = folder.tokenizers.files().target_model.value();
  const std::vector<std::string> pieces = list_pieces(subwords);
  std::vector<int64_t> rows;
  rows.reserve(pieces.size());
  for (const std::string& piece : pieces) rows.push_back(folder.tokenizers.target().token(piece));
  const auto table = [&](const char* name) {
    return ours.at(name).index_select(0, index_tensor(rows, at::kCPU));
  };
  const bool is_tied = model.tied_embeddings == Tying::all;
  theirs["shared.weight"] =
      table(is_tied ? "output" : "encoder.embedding") * std::sqrt(model.d_model);
  if (!is_tied) theirs["lm_head.weight"] = table("output");
  write_safetensors(out / "model.safetensors", theirs, {{"format", "pt"}});
  write_file(out / "spiece.model", subwords.bytes);
  write_json(out / "tokenizer_config.json", {{"tokenizer_class", "T5Tokenizer"}, {"extra_ids", 0}});
  write_config(folder, pieces, out);
}

}  // namespace tolk::hf::t5
