#include "convert/layout.h"

#include <fmt/format.h>

namespace tolk::marian {
namespace {

struct LayerLinks {
  std::vector<Link>& links;
  std::string ours;
  std::string theirs;
  int64_t d_model;

  void add(const std::string& name, std::vector<std::string> parts, const char* suffix,
           const std::vector<int64_t>& shape, std::optional<int> axis) const {
    for (std::string& part : parts) part = fmt::format("{}{}.{}", theirs, part, suffix);
    links.push_back({ours + name, std::move(parts), shape, axis});
  }

  void reads_stream(const std::string& name, const std::vector<std::string>& parts,
                    int64_t outputs) const {
    add(name + ".weight", parts, "weight", {outputs, d_model}, 1);
    add(name + ".bias", parts, "bias", {outputs}, std::nullopt);
  }

  void writes_stream(const std::string& name, const std::string& part, int64_t inputs) const {
    add(name + ".weight", {part}, "weight", {d_model, inputs}, 0);
    add(name + ".bias", {part}, "bias", {d_model}, 0);
  }

  void norm(const std::string& name, const std::string& part) const {
    add(name + ".gain", {part}, "weight", {d_model}, 0);
    add(name + ".bias", {part}, "bias", {d_model}, 0);
  }
};

}  // namespace

std::vector<Link> layer_links(const ModelOptions& model) {
  std::vector<Link> links;
  const int64_t d = model.d_model;
  for (const std::string stack : {"encoder", "decoder"}) {
    for (int i = 0; i < (stack == "encoder" ? model.encoder_layers : model.decoder_layers); ++i) {
      const LayerLinks layer{links, fmt::format("{}.{}.", stack, i),
                             fmt::format("model.{}.layers.{}.", stack, i), d};
      layer.reads_stream("self_attention.query_key_value",
                         {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"}, d);
      layer.writes_stream("self_attention.output", "self_attn.out_proj", d);
      layer.norm("after_self_attention", "self_attn_layer_norm");
      layer.reads_stream("feed_forward.inner", {"fc1"}, model.d_ff);
      layer.writes_stream("feed_forward.outer", "fc2", model.d_ff);
      layer.norm("after_feed_forward", "final_layer_norm");
      if (stack == "encoder") continue;
      layer.reads_stream("cross_attention.query", {"encoder_attn.q_proj"}, d);
      layer.reads_stream("cross_attention.key_value",
                         {"encoder_attn.k_proj", "encoder_attn.v_proj"}, d);
      layer.writes_stream("cross_attention.output", "encoder_attn.out_proj", d);
      layer.norm("after_cross_attention", "encoder_attn_layer_norm");
    }
  }
  return links;
}

Tensor column_order(int64_t d_model) {
  return at::cat({at::arange(0, d_model, 2), at::arange(1, d_model, 2)});
}

}  // namespace tolk::marian
