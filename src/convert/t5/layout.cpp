#include "convert/t5/layout.h"

#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "model/transformer.h"

namespace tolk::hf::t5 {
namespace {

// Within a block. {} is the number of its feed-forward sub-layer. Our norms are named after the
// sub-layer that they follow, and theirs after the one that they precede.
std::vector<std::string> modules_of(const std::string& ours, bool is_gated) {
  const std::map<std::string, std::vector<std::string>> modules{
      {"self_attention.query_key_value",
       {"0.SelfAttention.q", "0.SelfAttention.k", "0.SelfAttention.v"}},
      {"self_attention.output", {"0.SelfAttention.o"}},
      {"after_self_attention", {"1.layer_norm"}},
      {"cross_attention.query", {"1.EncDecAttention.q"}},
      {"cross_attention.key_value", {"1.EncDecAttention.k", "1.EncDecAttention.v"}},
      {"cross_attention.output", {"1.EncDecAttention.o"}},
      {"after_cross_attention", {"2.layer_norm"}},
      {"feed_forward.inner", {is_gated ? "{}.DenseReluDense.wi_0" : "{}.DenseReluDense.wi"}},
      {"feed_forward.multiplier", {"{}.DenseReluDense.wi_1"}},
      {"feed_forward.outer", {"{}.DenseReluDense.wo"}}};
  return modules.at(ours);
}

std::vector<std::string> their_names(const std::string& ours, const ModelOptions& model) {
  static const std::regex form(
      R"((\w+)\.(?:(\d+)\.)?(.+?)(?:\.weight|\.gain)?)");  // stack.layer.module
  std::smatch name;
  std::regex_match(ours, name, form);
  const bool is_encoder = name[1] == "encoder";
  const auto in_block = [&](int block, const std::string& module) {
    return fmt::format("{}.block.{}.layer.{}.weight", name.str(1), block,
                       fmt::format(fmt::runtime(module), is_encoder ? 1 : 2));
  };
  if (name[3] == "relative_positions")
    return {in_block(0, "0.SelfAttention.relative_attention_bias")};
  if (name[3] == "after_embedding") return {in_block(0, "0.layer_norm")};
  const int layer = std::stoi(name[2]);
  if (name[3] == "after_feed_forward") {
    const bool is_last = layer + 1 == (is_encoder ? model.encoder_layers : model.decoder_layers);
    return {is_last ? name.str(1) + ".final_layer_norm.weight"
                    : in_block(layer + 1, "0.layer_norm")};
  }
  std::vector<std::string> names = modules_of(name[3], model.gated_feed_forward);
  for (std::string& module : names) module = in_block(layer, module);
  return names;
}

}  // namespace

std::vector<Link> links(const ModelOptions& model) {
  std::vector<Link> all;
  for (const ParameterSpec& spec : Transformer::list_parameters(model, {})) {
    if (spec.role == Role::embedding) continue;
    Link& link = all.emplace_back(spec.name, their_names(spec.name, model), spec.shape);
    link.shape[0] /= std::ssize(link.theirs);
  }
  return all;
}

void scale_queries(const ModelOptions& model, double power, NamedTensors& weights) {
  for (auto& [name, weight] : weights) {
    if (name.find(".query") == std::string::npos) continue;
    weight.slice(0, 0, int64_t{model.heads} * model.key_width())
        .mul_(std::pow(model.key_width(), power));
  }
}

}  // namespace tolk::hf::t5

const tolk::hf::Family& tolk::hf::t5_family() {
  static const Family family{"t5", "T5", {"spiece.model"}, t5::read, t5::find_misfits, t5::write};
  return family;
}
