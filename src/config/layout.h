#pragma once

#include <algorithm>
#include <sstream>

#include "config/options.h"

// Which attention a model has where, as its options spell it out.
namespace tolk {

enum class Place { encoder, decoder, cross };
constexpr auto names_of(Place) { return std::array{"encoder", "decoder", "cross"}; }

enum class Mechanism { standard, window, local_global, routed, latent, delta };
constexpr auto names_of(Mechanism) {
  return std::array{"standard", "window", "local_global", "routed", "latent", "delta"};
}

// One attention sub-layer.
struct Site {
  Place place;
  int layer;

  bool operator==(const Site&) const = default;
  bool operator<(const Site& other) const {
    return std::pair(place, layer) < std::pair(other.place, other.layer);
  }
  // "cross.2", and for one of its heads "cross.2.0".
  std::string name() const { return name_of(place) + ("." + std::to_string(layer)); }
  std::string name(int head) const { return name() + "." + std::to_string(head); }
};

// The items between commas and spaces.
inline std::vector<std::string> split_list(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream stream(list);
  std::vector<std::string> items;
  for (std::string item; stream >> item;) items.push_back(item);
  return items;
}

inline std::vector<Site> sites_of(const ModelOptions& model) {
  std::vector<Site> sites;
  for (const Place place : {Place::encoder, Place::decoder, Place::cross}) {
    const int layers = place == Place::encoder ? model.encoder_layers : model.decoder_layers;
    for (int layer = 0; layer < layers; ++layer) sites.push_back({place, layer});
  }
  return sites;
}

inline Mechanism mechanism_at(const ModelOptions& model, Site site) {
  if (site.place == Place::cross) return Mechanism::standard;
  const auto pattern =
      split_list(site.place == Place::encoder ? model.encoder_attention : model.decoder_attention);
  const auto names = names_of(Mechanism{});
  return static_cast<Mechanism>(std::ranges::find(names, pattern.at(site.layer % pattern.size())) -
                                names.begin());
}

// The numbers of the heads that pruning has left, which are those that they had before.
inline std::vector<int> heads_at(const ModelOptions& model, Site site) {
  const auto pruned = split_list(model.pruned_heads);
  std::vector<int> heads;
  for (int head = 0; head < model.heads; ++head) {
    if (std::ranges::count(pruned, site.name(head)) == 0) heads.push_back(head);
  }
  return heads;
}

// The heads of the other mechanisms share weights that do not come apart by head.
inline bool can_be_pruned(Mechanism mechanism) {
  return mechanism == Mechanism::standard || mechanism == Mechanism::window ||
         mechanism == Mechanism::local_global;
}

}  // namespace tolk
