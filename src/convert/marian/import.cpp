#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "config/config.h"
#include "convert/marian/layout.h"
#include "store/safetensors.h"
#include "store/stored_model.h"
#include "text/sentence_piece.h"
#include "text/vocabulary.h"

namespace tolk::hf::marian {
namespace {

ModelConfig read_config(const Path& folder, const nlohmann::json& theirs) {
  const Path file = folder / "config.json";
  const auto require = [&](const char* key, const nlohmann::json& wanted) {
    const nlohmann::json found = theirs.value(key, wanted);
    if (found != wanted)
      refuse("{}: {} is {}, and tolk reads only {}", file, key, found.dump(), wanted.dump());
  };
  for (const char* key : {"normalize_before", "normalize_embedding", "add_final_layer_norm"})
    require(key, false);
  require("static_position_embeddings", true);
  require("decoder_attention_heads", theirs.at("encoder_attention_heads"));
  require("decoder_ffn_dim", theirs.at("encoder_ffn_dim"));
  require("decoder_start_token_id", theirs.at("pad_token_id"));

  const std::string activation = theirs.value("activation_function", "gelu");
  Settings settings{{"model.activation", activation == "silu" ? "swish" : activation, file, {}}};
  take_settings({{"model.encoder_layers", "encoder_layers"},
                 {"model.decoder_layers", "decoder_layers"},
                 {"model.d_model", "d_model"},
                 {"model.d_ff", "encoder_ffn_dim"},
                 {"model.heads", "encoder_attention_heads"},
                 {"model.dropout", "dropout"},
                 {"model.max_positions", "max_position_embeddings"},
                 {"decoding.beam", "num_beams"}},
                theirs, file, settings);
  take_settings({{"decoding.beam", "num_beams"}},
                read_object(folder / "generation_config.json", false),
                folder / "generation_config.json", settings);
  take_settings({{"src_lang", "source_lang"}, {"tgt_lang", "target_lang"}},
                read_object(folder / "tokenizer_config.json", false),
                folder / "tokenizer_config.json", settings);
  ModelConfig config;
  config.model.output_bias = true;
  config.decoding.length_penalty = 1;  // the nearest to their division by the length
  apply_settings(settings, fields_of(config));
  check_model(config.model, settings);
  return config;
}

Reordered read_vocabulary(const Path& file, int64_t size) {
  return {read_object(file, true).get<std::map<std::string, int64_t>>(), size, file};
}

// A vocabulary leaves out a few rare pieces. One that lacks many would turn the text into UNKs.
void check_pieces(const TokenizerFile& model, const Tokenizer& tokenizer) {
  const std::vector<std::string> pieces = list_pieces(model);
  const int64_t known = std::ranges::count_if(
      pieces, [&](const std::string& piece) { return tokenizer.has_piece(piece); });
  if (2 * known >= std::ssize(pieces)) return;
  refuse(
      "{}: only {} of its {} pieces are in the vocabulary; use the vocab.json that belongs to it",
      model.origin, known, pieces.size());
}

// Adds the embeddings and the output layer, and ties what is equal.
void read_tables(const SafetensorsFile& file, const nlohmann::json& theirs, const Reordered& source,
                 const Reordered& target, ModelOptions& model, NamedTensors& weights) {
  const bool shared = theirs.value("share_encoder_decoder_embeddings", true);
  const bool tied = theirs.value("tie_word_embeddings", true);
  const std::string of_source = "model.encoder.embed_tokens.weight";
  const std::string of_target = "model.decoder.embed_tokens.weight";
  const auto read = [&](const std::string& own, const Reordered& side) {
    std::vector<std::string> names{own};
    if (shared) names.insert(names.end(), {"model.shared.weight", of_source});
    if (shared || own != of_source) names.push_back(of_target);
    if (tied && (shared || own != of_source)) names.emplace_back("lm_head.weight");
    return read_tensor(file, first_present(file, names), {side.their_size, model.d_model})
        .index_select(0, side.rows)
        .index_select(1, column_order(model.d_model).argsort());
  };
  const double scale = theirs.value("scale_embedding", false) ? 1 : 1 / std::sqrt(model.d_model);
  const Tensor output = weights["output"] = read(tied ? of_target : "lm_head.weight", target);
  const Tensor decoder = read(of_target, target) * scale;
  const Tensor encoder = read(of_source, source) * scale;
  model.tied_embeddings = Tying::none;
  if (decoder.equal(output))
    model.tied_embeddings = encoder.equal(output) ? Tying::all : Tying::target;
  if (model.tied_embeddings != Tying::all) weights["encoder.embedding"] = encoder;
  if (model.tied_embeddings == Tying::none) weights["decoder.embedding"] = decoder;
  weights["output_bias"] =
      file.find("final_logits_bias") == nullptr
          ? at::zeros({output.size(0)})
          : read_tensor(file, "final_logits_bias", {1, target.their_size})[0].index_select(
                0, target.rows);
}

}  // namespace

void read(const Checkpoint& checkpoint, const Path& out) {
  const auto& [folder, theirs, file] = checkpoint;
  ModelConfig config = read_config(folder, theirs);
  const bool separate =
      read_object(folder / "tokenizer_config.json", false).value("separate_vocabs", false);
  const int64_t size = theirs.at("vocab_size");
  const int64_t target_size = theirs.value("share_encoder_decoder_embeddings", true)
                                  ? size
                                  : theirs.value("decoder_vocab_size", size);
  const Reordered source = read_vocabulary(folder / "vocab.json", size);
  const Reordered target =
      read_vocabulary(folder / (separate ? "target_vocab.json" : "vocab.json"), target_size);
  if (target.rows[Vocabulary::kSpecialTokens.bos].item<int64_t>() != theirs.at("pad_token_id")) {
    refuse("{}: pad_token_id is not the id of {} in the vocabulary", folder / "config.json",
           kPadPiece);
  }
  const Tokenizers tokenizers(
      {.source_model = checkpoint.file("source.spm"),
       .source_vocabulary = separate ? std::optional(source.vocabulary) : std::nullopt,
       .target_model = checkpoint.file("target.spm"),
       .target_vocabulary = target.vocabulary});
  check_pieces(checkpoint.file("source.spm"), tokenizers.source());
  check_pieces(checkpoint.file("target.spm"), tokenizers.target());

  NamedTensors weights;
  read_tables(file, theirs, source, target, config.model, weights);
  const Tensor columns = column_order(config.model.d_model).argsort();
  for (const ColumnLink& link : layer_links(config.model)) {
    const Tensor joined = link.read(file);
    weights[link.ours] =
        link.model_axis ? joined.index_select(link.model_axis.value(), columns) : joined;
  }
  save_model({out, config, tokenizers}, weights);
}

}  // namespace tolk::hf::marian
