#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/log.h"
#include "convert/marian/layout.h"
#include "store/safetensors.h"
#include "store/stored_model.h"

namespace tolk::hf::marian {
namespace {

void write_vocabulary(const Path& file, const Tokenizer& tokenizer) {
  nlohmann::json ids;
  for (Token token = 0; token < tokenizer.size(); ++token) {
    ids[token == tokenizer.special_tokens().bos ? kPadPiece : tokenizer.piece(token)] = token;
  }
  write_file(file, ids.dump(2) + '\n');
}

void write_tokenizer(const ModelFolder& folder, const Path& out) {
  const Tokenizers& tokenizers = folder.tokenizers;
  const TokenizerFile& of_target = tokenizers.files().target_model.value();
  write_file(out / "source.spm", tokenizers.files().source_model.value_or(of_target).bytes);
  write_file(out / "target.spm", of_target.bytes);
  write_vocabulary(out / "vocab.json", tokenizers.source());
  if (!tokenizers.is_joint()) write_vocabulary(out / "target_vocab.json", tokenizers.target());
  write_json(out / "tokenizer_config.json",
             {{"tokenizer_class", "MarianTokenizer"},
              {"source_lang", folder.config.src_lang},
              {"target_lang", folder.config.tgt_lang},
              {"separate_vocabs", !tokenizers.is_joint()},
              {"model_max_length", folder.config.model.max_positions}});
}

// No model of transformers has both Pegasus's layers and RoPE, so the code goes with the weights.
void write_rotary_code(const Path& out, nlohmann::ordered_json& config) {
  const std::map<std::string, std::string> files{
#include "rotary_pegasus.inc"
  };
  for (const auto& [name, text] : files) write_file(out / name, text);
  const std::string model_class = "RotaryPegasusForConditionalGeneration";
  config["model_type"] = "rotary_pegasus";
  config["architectures"] = {model_class};
  config["auto_map"] = {{"AutoConfig", "rotary_pegasus.RotaryPegasusConfig"},
                        {"AutoModelForSeq2SeqLM", "rotary_pegasus." + model_class}};
  log::info(
      "transformers has no such model with rotary positions: load it with trust_remote_code=True");
}

void write_configs(const ModelFolder& folder, const Path& out) {
  const ModelOptions& model = folder.config.model;
  const SpecialTokens special = folder.tokenizers.target().special_tokens();
  const nlohmann::ordered_json special_ids{{"decoder_start_token_id", special.bos},
                                           {"pad_token_id", special.bos},
                                           {"eos_token_id", special.eos},
                                           {"forced_eos_token_id", special.eos}};
  const bool is_pegasus = model.norm == NormPlacement::pre;
  nlohmann::ordered_json config{
      {"model_type", is_pegasus ? "pegasus" : "marian"},
      {"architectures", {is_pegasus ? "PegasusForConditionalGeneration" : "MarianMTModel"}},
      {"vocab_size", folder.tokenizers.source().size()},
      {"decoder_vocab_size", folder.tokenizers.target().size()},
      {"d_model", model.d_model},
      {"encoder_layers", model.encoder_layers},
      {"decoder_layers", model.decoder_layers},
      {"encoder_attention_heads", model.heads},
      {"decoder_attention_heads", model.heads},
      {"encoder_ffn_dim", model.d_ff},
      {"decoder_ffn_dim", model.d_ff},
      {"activation_function", name_of(model.activation)},
      {"dropout", model.dropout},
      {"max_position_embeddings", model.max_positions},
      {"scale_embedding", true},
      {"share_encoder_decoder_embeddings", model.tied_embeddings == Tying::all},
      {"tie_word_embeddings", model.tied_embeddings != Tying::none}};
  config.update(special_ids);
  if (model.positions == Positions::rotary) write_rotary_code(out, config);
  write_json(out / "config.json", config);
  nlohmann::ordered_json generation{{"num_beams", folder.config.decoding.beam},
                                    {"max_length", model.max_positions},
                                    {"min_length", 2},  // with BOS
                                    {"suppress_tokens", {special.unk, special.bos}}};
  generation.update(special_ids);
  write_json(out / "generation_config.json", generation);
}

}  // namespace

void find_misfits(const ModelFolder& folder, std::set<std::string>& misfits) {
  const ModelOptions& model = folder.config.model;
  if (model.norm == NormPlacement::pre && model.tied_embeddings != Tying::all)
    misfits.insert(fmt::format("model.norm=pre with model.tied_embeddings={}",
                               name_of(model.tied_embeddings)));
  if (model.positions == Positions::rotary) {
    if (model.norm == NormPlacement::post)
      misfits.insert("model.positions=rotary with model.norm=post");
  } else if (model.positions != Positions::sinusoidal) {
    misfits.insert(fmt::format("model.positions={}", name_of(model.positions)));
  }
  if (model.heads * model.key_width() != model.d_model) misfits.insert("model.d_k");
  if (model.norm_kind != NormKind::layer) misfits.insert("model.norm_kind=rms");
  if (model.norm_epsilon != ModelOptions().norm_epsilon) misfits.insert("model.norm_epsilon");
  if (model.activation == Nonlinearity::gelu_tanh) misfits.insert("model.activation=gelu_tanh");
  if (model.gated_feed_forward) misfits.insert("model.gated_feed_forward");
  if (!model.biases) misfits.insert("model.biases=false");
  if (model.tied_embeddings == Tying::inputs) misfits.insert("model.tied_embeddings=inputs");
}

void write(const ModelFolder& folder, const Path& out) {
  const ModelOptions& model = folder.config.model;
  const NamedTensors ours = load_model(folder).weights();
  const Tensor columns = column_order(model.d_model);
  NamedTensors theirs;
  for (const ColumnLink& link : layer_links(model)) {
    const Tensor& joined = ours.at(link.ours);
    link.write(link.model_axis ? joined.index_select(*link.model_axis, columns) : joined, theirs);
  }
  const auto table = [&](const char* name) { return ours.at(name).index_select(1, columns); };
  if (model.tied_embeddings == Tying::all) {
    theirs["model.shared.weight"] = table("output");
  } else {
    const bool tied = model.tied_embeddings == Tying::target;
    theirs["model.encoder.embed_tokens.weight"] = table("encoder.embedding");
    theirs["model.decoder.embed_tokens.weight"] = table(tied ? "output" : "decoder.embedding");
    if (!tied) theirs["lm_head.weight"] = table("output");
  }
  theirs["final_logits_bias"] = model.output_bias ? ours.at("output_bias").unsqueeze(0)
                                                  : at::zeros({1, ours.at("output").size(0)});
  write_safetensors(out / "model.safetensors", theirs, {{"format", "pt"}});
  write_tokenizer(folder, out);
  write_configs(folder, out);
}

}  // namespace tolk::hf::marian
