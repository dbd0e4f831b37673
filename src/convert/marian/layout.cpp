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

Module module_of(const std::string& ours) {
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
  return modules.at(ours);
}

}  // namespace

std::vector<ColumnLink> layer_links(const ModelOptions& model) {
  const std::regex in_layer(R"((\w+)\.(\d+)\.(.+)\.\w+)");  // stack.layer.module.tensor
  std::vector<ColumnLink> links;
  for (const ParameterSpec& spec : Transformer::list_parameters(model, {})) {
    std::smatch name;
    if (!std::regex_match(spec.name, name, in_layer)) continue;
    const auto [parts, access] = module_of(name[3]);
    ColumnLink& link = links.emplace_back(ColumnLink{{spec.name, {}, spec.shape}, std::nullopt});
    for (const std::string& part : parts) {
      link.theirs.push_back(fmt::format("model.{}.layers.{}.{}.{}", name.str(1), name.str(2), part,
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
