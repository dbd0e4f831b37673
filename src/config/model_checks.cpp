

#include "base/error.h"
#include "config/config.h"
#include "config/sites.h"

namespace tolk {
namespace {

void check_mechanism(const ModelOptions& model, Site site, const Settings& settings) {
  const std::string origin =
      origin_of(settings, {"model.encoder_attention", "model.decoder_attention"});
  const Mechanism mechanism = mechanism_at(model, site);
  const bool biases_scores =
      model.positions == Positions::relative || model.positions == Positions::alibi;
  if (biases_scores && mechanism != Mechanism::standard) {
    refuse("{}: model.positions={} goes with standard attention, and not {}", origin,
           name_of(model.positions), name_of(mechanism));
  }
  if (mechanism == Mechanism::delta && site.place == Place::encoder) {
    refuse("{}: delta attention only looks back, so it is for model.decoder_attention", origin);
  }
  if (mechanism == Mechanism::local_global && model.local_head_count() >= model.heads) {
    refuse("{}: local_global needs model.local_heads below model.heads ({})", origin, model.heads);
  }
  if (mechanism == Mechanism::routed && model.shared_heads + model.routed_heads > model.heads) {
    refuse("{}: model.shared_heads ({}) and model.routed_heads ({}) are more than model.heads ({})",
           origin, model.shared_heads, model.routed_heads, model.heads);
  }
}

void check_pruned_heads(const ModelOptions& model, const std::string& origin) {
  const std::vector<Site> sites = sites_of(model);
  for (const HeadId& head : model.pruned_heads) {
    if (std::ranges::count(sites, head.site) == 0 || head.number >= model.heads ||
        !can_be_pruned(mechanism_at(model, head.site))) {
      refuse(
          "{}: model.pruned_heads has '{}', which this model lacks, or cannot prune in its kind of "
          "attention",
          origin, head.name());
    }
  }
  for (const Site site : sites) {
    if (heads_at(model, site).empty()) {
      refuse("{}: model.pruned_heads leaves {} no head", origin, site.name());
    }
  }
}

}  // namespace

void check_model(const ModelOptions& model, const Settings& settings) {
  if (model.d_k == 0 && model.d_model % model.heads != 0) {
    refuse("{}: model.heads ({}) does not divide model.d_model ({}); change one, or set model.d_k",
           origin_of(settings, {"model.heads", "model.d_model"}), model.heads, model.d_model);
  }
  if (model.positions == Positions::rotary && model.key_width() % 2 != 0) {
    refuse("{}: RoPE rotates pairs of dimensions, but a head has {}; set an even model.d_k",
           origin_of(settings, {"model.positions", "model.d_k"}), model.key_width());
  }
  if (2 * model.relative_distance <= model.relative_buckets) {
    refuse("{}: model.relative_distance must be over half of model.relative_buckets",
           origin_of(settings, {"model.relative_distance", "model.relative_buckets"}));
  }
  if (!model.prompt.empty() && model.positions != Positions::relative) {
    refuse("{}: model.prompt needs model.positions=relative",
           origin_of(settings, {"model.prompt"}));
  }
  for (const Site site : sites_of(model)) check_mechanism(model, site, settings);
  check_pruned_heads(model, origin_of(settings, {"model.pruned_heads"}));
}

}  // namespace tolk
