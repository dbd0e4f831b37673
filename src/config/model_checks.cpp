#include <fmt/ranges.h>

#include <set>

#include "base/error.h"
#include "config/config.h"
#include "config/layout.h"

namespace tolk {
namespace {

void check_pattern(const std::string& key, const std::string& pattern, const Settings& settings) {
  const auto names = names_of(Mechanism{});
  const auto is_known = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0;
  };
  const std::vector<std::string> items = split_list(pattern);
  if (items.empty() || !std::ranges::all_of(items, is_known)) {
    refuse("{}: {} must be one or more of {}, not '{}'", origin_of(settings, {key}), key,
           fmt::join(names, ", "), pattern);
  }
}

void check_mechanism(const ModelOptions& model, Site site, const Settings& settings) {
  const std::string origin =
      origin_of(settings, {"model.encoder_attention", "model.decoder_attention"});
  const Mechanism mechanism = mechanism_at(model, site);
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
  const std::vector<std::string> listed = split_list(model.pruned_heads);
  if (listed.empty()) return;
  std::set<std::string> unknown(listed.begin(), listed.end());
  for (const Site site : sites_of(model)) {
    if (!can_be_pruned(mechanism_at(model, site))) continue;
    for (int head = 0; head < model.heads; ++head) unknown.erase(site.name(head));
    if (heads_at(model, site).empty()) {
      refuse("{}: model.pruned_heads leaves {} no head", origin, site.name());
    }
  }
  if (!unknown.empty()) {
    refuse("{}: model.pruned_heads has '{}', which is no head that this model can lose", origin,
           *unknown.begin());
  }
}

}  // namespace

void check_model(const ModelOptions& model, const Settings& settings) {
  if (model.d_k == 0 && model.d_model % model.heads != 0) {
    refuse("{}: model.heads ({}) does not divide model.d_model ({}); change one, or set model.d_k",
           origin_of(settings, {"model.heads", "model.d_model"}), model.heads, model.d_model);
  }
  if (model.positions == Positions::rotary && model.key_width() % 2 != 0) {
    refuse("{}: rotary positions turn pairs of columns, but a head has {}; set an even model.d_k",
           origin_of(settings, {"model.positions", "model.d_k"}), model.key_width());
  }
  check_pattern("model.encoder_attention", model.encoder_attention, settings);
  check_pattern("model.decoder_attention", model.decoder_attention, settings);
  for (const Site site : sites_of(model)) check_mechanism(model, site, settings);
  check_pruned_heads(model, origin_of(settings, {"model.pruned_heads"}));
}

}  // namespace tolk
