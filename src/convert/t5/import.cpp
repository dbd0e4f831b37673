#include <fmt/ranges.h>

#include <cmath>
#include <regex>

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "convert/t5/layout.h"
#include "store/stored_model.h"
#include "text/sentence_piece.h"
#include "text/unicode.h"

namespace tolk::hf::t5 {
namespace {

// From tasks such as translation_en_to_de. The first is the model's default.
void read_prompts(const nlohmann::json& tasks, ModelConfig& config) {
  std::vector<std::string> entries;
  std::vector<std::string> targets;
  const std::regex translation("translation_([a-zA-Z-]+)_to_([a-zA-Z-]+)");
  for (const auto& [task, parameters] : tasks.items()) {
    std::smatch codes;
    if (!std::regex_match(task, codes, translation)) continue;
    const std::string prompt = normalize(parameters.value("prefix", ""));
    if (entries.empty()) {
      config.src_lang = codes[1];
      config.tgt_lang = codes[2];
      config.model.prompt = prompt;
    }
    if (codes[1] != config.src_lang) continue;
    entries.push_back(codes.str(2) + '=' + prompt);
    targets.push_back(codes[2]);
  }
  config.prompts = fmt::format("{}", fmt::join(entries, "|"));
  if (targets.empty()) log::info("Its config.json names no translation task, so it has no prompt");
  if (targets.size() > 1) {
    log::info("It translates {} to {}; --to chooses among {}", config.src_lang, config.tgt_lang,
              fmt::join(targets, ", "));
  }
}

ModelConfig read_config(const nlohmann::json& theirs, const Path& file) {
  ModelConfig config;
  ModelOptions& model = config.model;
  model.norm = NormPlacement::pre;
  model.norm_kind = NormKind::rms;
  model.norm_epsilon = 1e-6;
  model.positions = Positions::relative;
  model.biases = false;
  // Its subwords are mostly English, so a translation has more of them than its source.
  config.decoding.max_length_ratio = 1.5;
  config.decoding.max_extra_tokens = 20;
  config.decoding.guess_capitals = true;
  const std::string feed_forward = theirs.value("feed_forward_proj", "relu");
  const auto* kind = std::ranges::find(kFeedForwardKinds, feed_forward, &FeedForwardKind::name);
  if (kind == kFeedForwardKinds.end())
    refuse("{}: tolk cannot read the feed_forward_proj {}", file, feed_forward);
  model.activation = kind->activation;
  model.gated_feed_forward = kind->is_gated;
  read_prompts(theirs.value("task_specific_params", nlohmann::json::object()), config);

  Settings settings;
  take_settings({{"model.encoder_layers", "num_layers"},
                 {"model.decoder_layers", "num_layers"},
                 {"model.decoder_layers", "num_decoder_layers"},
                 {"model.d_model", "d_model"},
                 {"model.d_ff", "d_ff"},
                 {"model.heads", "num_heads"},
                 {"model.d_k", "d_kv"},
                 {"model.dropout", "dropout_rate"},
                 {"model.norm_epsilon", "layer_norm_epsilon"},
                 {"model.relative_buckets", "relative_attention_num_buckets"},
                 {"model.relative_distance", "relative_attention_max_distance"}},
                theirs, file, settings);
  apply_settings(settings, fields_of(config));
  check_model(model, settings);
  return config;
}

}  // namespace

void read(const Checkpoint& theirs, const Path& out) {
  ModelConfig config = read_config(theirs.config, theirs.folder / "config.json");
  ModelOptions& model = config.model;
  if (!fs::exists(theirs.folder / "spiece.model")) {
    refuse(
        "{}: has no spiece.model, and tolk does not read tokenizer.json; copy it there from the "
        "model that this one was tuned from",
        theirs.folder);
  }
  // The rows after SentencePiece's own are the sentinels of pretraining, which are left out.
  const TokenizerFile subwords = theirs.file("spiece.model");
  std::map<std::string, int64_t> ids;
  for (int64_t id = 0; const std::string& piece : list_pieces(subwords)) ids[piece] = id++;
  const Reordered vocabulary(ids, theirs.config.at("vocab_size"), subwords.origin);

  NamedTensors weights;
  for (const Link& link : links(model)) weights[link.ours] = link.read(theirs.weights);
  scale_queries(model, 0.5, weights);
  const auto table = [&](const char* name) {
    return read_tensor(
               theirs.weights,
               first_present(theirs.weights, {name, "shared.weight", "encoder.embed_tokens.weight",
                                              "decoder.embed_tokens.weight"}),
               {vocabulary.their_size, model.d_model})
        .index_select(0, vocabulary.rows);
  };
  const bool scales_output = theirs.config.value("scale_decoder_outputs",
                                                 theirs.config.value("tie_word_embeddings", true));
  const Tensor inputs = table("shared.weight") / std::sqrt(model.d_model);
  weights["output"] = table("lm_head.weight") / (scales_output ? std::sqrt(model.d_model) : 1);
  if (!inputs.equal(weights["output"])) {
    model.tied_embeddings = Tying::inputs;
    weights["encoder.embedding"] = inputs;
  }
  save_model({out, config,
              Tokenizers({.target_model = subwords, .target_vocabulary = vocabulary.vocabulary})},
             weights);
}

}  // namespace tolk::hf::t5
