#pragma once

#include <algorithm>

#include "config/options.h"

// Which attention a model has where.
namespace tolk {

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
  const auto& pattern =
      site.place == Place::encoder ? model.encoder_attention : model.decoder_attention;
  return pattern.at(site.layer % pattern.size());
}

// The numbers of the heads that pruning has left.
inline std::vector<int> heads_at(const ModelOptions& model, Site site) {
  std::vector<int> heads;
  for (int head = 0; head < model.heads; ++head) {
    if (std::ranges::count(model.pruned_heads, HeadId{site, head}) == 0) heads.push_back(head);
  }
  return heads;
}

}  // namespace tolk
