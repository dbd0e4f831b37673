#include "convert/marian/layout.h"

#include <fmt/format.h>

#include <regex>

#include "model/transformer.h"

namespace tolk::hf::marian {
namespace {

// A linear layer reads the residual stream or writes to it; a norm counts as writing.
enum class Access { reads, writes };

struct Module {
  std::vector<std::string> theirs;
  Access access;
};

Module in_layer(int layer, const std::string& ours) {
  using enum Access;
  static const std::map<std::string, Module> modules{
      {"self_attention.query_key_value",
       {{"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"}, reads}},
      {"self_attention.output", {{"self_attn.out_proj"}, writes}},
      {"after_self_attention", {{"self_attn_layer_norm"}, writes}},
      {"cross_attention.query", {{"encoder_attn.q_proj"}, reads}},
      {"cross_attention.key_value", {{"encoder_attn.k_proj", "encoder_attn.v_proj"}, reads}},
      {"cross_attention.output", {{"encoder_attn.out_proj"}, writes}},
      {"after_cross_attention", {{"encoder_attn_layer_norm"}, writes}},
      {"feed_forward.inner", {{"fc1"}, reads}},
      {"feed_forward.outer", {{"fc2"}, writes}},
      {"after_feed_forward", {{"final_layer_norm"}, writes}}};
  Module module = modules.at(ours);
  for (std::string& part : module.theirs) part = fmt::format("layers.{}.{}", layer, part);
  return module;
}

// In pre-norm ours are named after what they follow, and theirs after the sub-layer they precede.
Module next_norm(const ModelOptions& model, const std::string& stack, int layer,
                 const std::string& ours) {
  const bool is_encoder = stack == "encoder";
  if (ours == "after_self_attention" && !is_encoder)
    return in_layer(layer, "after_cross_attention");
  if (ours.ends_with("attention")) return in_layer(layer, "after_feed_forward");
  if (layer + 1 == (is_encoder ? model.encoder_layers : model.decoder_layers))
    return {{"layer_norm"}, Access::writes};
  return in_layer(layer + 1, "after_self_attention");
}

}  // namespace

std::vector<ColumnLink> layer_links(const ModelOptions& model) {
  const std::regex form(R"((\w+)\.(?:(\d+)\.)?(.+)\.\w+)");  // stack.layer.module.tensor
  std::vector<ColumnLink> links;
  for (const ParameterSpec& spec : Transformer::list_parameters(model, {})) {
    std::smatch name;
    if (!std::regex_match(spec.name, name, form)) continue;
    const int layer = name[2].matched ? std::stoi(name[2]) : -1;
    const auto [parts, access] =
        model.norm == NormPlacement::pre && name.str(3).starts_with("after_")
            ? next_norm(model, name[1], layer, name[3])
            : in_layer(layer, name[3]);
    ColumnLink& link = links.emplace_back(ColumnLink{{spec.name, {}, spec.shape}, std::nullopt});
    for (const std::string& part : parts) {
      link.theirs.push_back(fmt::format("model.{}.{}.{}", name.str(1), part,
                                        spec.role == Role::bias ? "bias" : "weight"));
    }
    link.shape[0] /= std::ssize(parts);
    if (access == Access::writes) link.model_axis = 0;
    if (access == Access::reads && spec.role == Role::matrix) link.model_axis = 1;
  }
  return links;
}

Tensor column_order(int64_t d_model) {
  return at::cat({at::arange(0, d_model, 2), at::arange(1, d_model, 2)});
}

}  // namespace tolk::hf::marian

const tolk::hf::Family& tolk::hf::marian_family() {
  static const Family family{"marian",
                             "MarianMT",
                             {"generation_config.json", "tokenizer_config.json", "vocab.json",
                              "target_vocab.json", "source.spm", "target.spm"},
                             marian::read,
                             marian::find_misfits,
                             marian::write};
  return family;
}
