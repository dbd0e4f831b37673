#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "config/config.h"
#include "convert/layout.h"
#include "convert/marian.h"
#include "store/safetensors.h"
#include "store/stored_model.h"
#include "text/vocabulary.h"

namespace tolk::marian {
namespace {

// Without its nulls, which stand for defaults.
nlohmann::json read_object(const Path& file, bool required) {
  if (!required && !fs::exists(file)) return nlohmann::json::object();
  const auto json = nlohmann::json::parse(read_file(file), nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) refuse("{}: not a JSON object", file);
  auto object = nlohmann::json::object();
  for (const auto& [key, value] : json.items()) {
    if (!value.is_null()) object[key] = value;
  }
  return object;
}

ModelConfig read_config(const Path& folder, const nlohmann::json& theirs) {
  const Path file = folder / "config.json";
  const auto require = [&](const char* key, const nlohmann::json& wanted, bool may_lack = true) {
    const nlohmann::json found = theirs.value(key, may_lack ? wanted : nlohmann::json());
    if (found != wanted)
      refuse("{}: {} is {}, and tolk reads only {}", file, key, found.dump(), wanted.dump());
  };
  require("model_type", "marian", false);
  for (const char* key : {"normalize_before", "normalize_embedding", "add_final_layer_norm"})
    require(key, false);
  require("static_position_embeddings", true);
  require("decoder_attention_heads", theirs.at("encoder_attention_heads"));
  require("decoder_ffn_dim", theirs.at("encoder_ffn_dim"));
  require("decoder_start_token_id", theirs.at("pad_token_id"));

  const std::string activation = theirs.value("activation_function", "gelu");
  Settings settings{{"model.activation", activation == "silu" ? "swish" : activation, file, {}}};
  const auto generation = read_object(folder / "generation_config.json", false);
  const auto languages = read_object(folder / "tokenizer_config.json", false);
  const auto take = [&](const char* key, const nlohmann::json& from, const char* their_key) {
    if (!from.contains(their_key)) return;
    const auto& value = from[their_key];
    settings.push_back(
        {key, value.is_string() ? value.get<std::string>() : value.dump(), file, {}});
  };
  take("model.encoder_layers", theirs, "encoder_layers");
  take("model.decoder_layers", theirs, "decoder_layers");
  take("model.d_model", theirs, "d_model");
  take("model.d_ff", theirs, "encoder_ffn_dim");
  take("model.heads", theirs, "encoder_attention_heads");
  take("model.dropout", theirs, "dropout");
  take("model.max_positions", theirs, "max_position_embeddings");
  take("decoding.beam", theirs, "num_beams");
  take("decoding.beam", generation, "num_beams");
  take("src_lang", languages, "source_lang");
  take("tgt_lang", languages, "target_lang");
  ModelConfig config;
  config.model.output_bias = true;
  config.decoding.length_penalty = 1;  // the nearest to their division by the length
  apply_settings(settings, fields_of(config));
  check_model(config.model, settings);
  return config;
}

// Their vocabulary with the special tokens first, as Vocabulary has them.
struct Reordered {
  TokenizerFile vocabulary;
  Tensor rows;  // their id for each of ours
  int64_t their_size;

  Reordered(const Path& file, int64_t size) : their_size(size) {
    auto ids = read_object(file, true).get<std::map<std::string, int64_t>>();
    std::vector<std::string> pieces{"<unk>", kPadPiece, "</s>"};
    std::vector<int64_t> order;
    for (const std::string& special : pieces) {
      if (!ids.contains(special)) refuse("{}: has no {}", file, special);
      order.push_back(ids.extract(special).mapped());
    }
    std::map<int64_t, std::string> rest;
    for (const auto& [piece, id] : ids) {
      if (!piece.empty()) rest.emplace(id, piece);
    }
    for (const auto& [id, piece] : rest) {
      order.push_back(id);
      pieces.push_back(piece);
    }
    if (std::ranges::min(order) < 0 || std::ranges::max(order) >= size) {
      refuse("{}: has ids outside the model's {} rows", file, size);
    }
    vocabulary = {nlohmann::json(pieces).dump(), file};
    rows = index_tensor(order, at::kCPU);
  }
};

// Adds the embeddings and the output layer, and ties what is equal.
void read_tables(SafetensorsFile& file, const nlohmann::json& theirs, const Reordered& source,
                 const Reordered& target, ModelOptions& model, NamedTensors& weights) {
  const bool shared = theirs.value("share_encoder_decoder_embeddings", true);
  const bool tied = theirs.value("tie_word_embeddings", true);
  const std::string of_source = "model.encoder.embed_tokens.weight";
  const std::string of_target = "model.decoder.embed_tokens.weight";
  // A tied matrix is saved under any one of its names.
  const auto read = [&](const std::string& own, const Reordered& side) {
    std::vector<std::string> names{own};
    if (shared) names.insert(names.end(), {"model.shared.weight", of_source});
    if (shared || own != of_source) names.push_back(of_target);
    if (tied && (shared || own != of_source)) names.emplace_back("lm_head.weight");
    const auto found =
        std::ranges::find_if(names, [&](const auto& name) { return file.find(name) != nullptr; });
    return read_tensor(file, found == names.end() ? own : *found, {side.their_size, model.d_model})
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

void convert(const Path& folder, const std::string& name, const Path& out) {
  const auto theirs = read_object(folder / "config.json", true);
  ModelConfig config = read_config(folder, theirs);
  if (!fs::exists(folder / "model.safetensors")) {
    refuse(
        "{}: has no model.safetensors. If it has a pytorch_model.bin, convert that first:\n"
        "scripts/convert_pytorch_bin.py {} FOLDER",
        name, name);
  }
  const bool separate =
      read_object(folder / "tokenizer_config.json", false).value("separate_vocabs", false);
  const int64_t size = theirs.at("vocab_size");
  const int64_t target_size = theirs.value("share_encoder_decoder_embeddings", true)
                                  ? size
                                  : theirs.value("decoder_vocab_size", size);
  const Reordered source(folder / "vocab.json", size);
  const Reordered target(folder / (separate ? "target_vocab.json" : "vocab.json"), target_size);
  if (target.rows[Vocabulary::kSpecialTokens.bos].item<int64_t>() != theirs.at("pad_token_id")) {
    refuse("{}: pad_token_id is not the id of {} in the vocabulary", folder / "config.json",
           kPadPiece);
  }
  const auto model = [&](const char* file) {
    return TokenizerFile{read_file(folder / file), folder / file};
  };
  const Tokenizers tokenizers(
      {.source_model = model("source.spm"),
       .source_vocabulary = separate ? std::optional(source.vocabulary) : std::nullopt,
       .target_model = model("target.spm"),
       .target_vocabulary = target.vocabulary});

  SafetensorsFile file(folder / "model.safetensors");
  NamedTensors weights;
  read_tables(file, theirs, source, target, config.model, weights);
  const Tensor columns = column_order(config.model.d_model).argsort();
  for (const Link& link : layer_links(config.model)) {
    std::vector<Tensor> parts;
    parts.reserve(link.theirs.size());
    for (const std::string& part : link.theirs)
      parts.push_back(read_tensor(file, part, link.shape));
    const Tensor joined = at::cat(parts);
    weights[link.ours] =
        link.model_axis ? joined.index_select(link.model_axis.value(), columns) : joined;
  }
  save_model({out, config, tokenizers}, weights);
}

}  // namespace

void import_model(const std::string& source, const Path& out) {
  const bool is_local = fs::is_directory(source);
  const Path folder = is_local ? Path(source) : out / "download";
  if (!is_local) download_model(source, folder);
  try {
    convert(folder, source, out);
  } catch (const nlohmann::json::exception& error) {
    refuse("{}: its JSON files are not those of a MarianMT model: {}", source, error.what());
  }
  if (!is_local) fs::remove_all(folder);
}

}  // namespace tolk::marian
